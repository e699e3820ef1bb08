"""What a user asks of one tool: a sentence, and the lists, second thoughts and bait that are added to it."""

import re
from collections import defaultdict
from collections.abc import Mapping

from golddiff.engine.candidate import Rejected
from golddiff.generators.single_turn.catalogue import PLACEHOLDER, Tool, held_out, language
from golddiff.generators.single_turn.speaker import Speaker
from golddiff.generators.wording import choose
from golddiff.schemas.single_turn import Asked, Mention, Value

OWN_BAIT_ODDS = 0.65


class Request:
    def __init__(self, tool: Tool, frame: str, speaker: Speaker, traps: int) -> None:
        """`traps` parameters are said with a trap. Unless that is 1, so is any that is stiff without one."""
        self.tool = tool
        self.frames = [frame]
        self.bait: list[Mention] = []
        self.withdrawn: list[Asked] = []
        self._speaker = speaker
        self._rng = speaker.rng
        self._sentence = choose([frame], self._rng)
        self._before = self._after = self._listed = ""
        stated = [name for name in tool.takes if f"{{{name}}}" in self._sentence]
        self._trapped = self._pick_traps(stated, traps)
        self._drawn: defaultdict[tuple[str, str], list[Value]] = defaultdict(list)
        self._stated = {name: self._draw(name) for name in stated}
        self._slots = {name: mention.text for name, mention in self._stated.items()}
        self.calls = [self._call({})]

    @property
    def text(self) -> str:
        return self._before + _fill(self._sentence, self._slots) + self._after

    def spell_out(self, *, traps_too: bool) -> None:
        """Restate a lone call's values just as the tool takes them."""
        for name, mention in self._stated.items():
            if traps_too or not mention.trap:
                self._stated[name] = self._speaker.literal(self.tool.takes[name], mention)
                self._slots[name] = self._stated[name].text
        self.calls = [self._call({})]

    def list_values(self, count: int) -> None:
        """Ask for a call for each of several values of one parameter."""
        count = min(count, self.tool.longest_list)
        self._listed = name = self._rng.choice(self.tool.each)
        parameter, voice = self.tool.takes[name], self._speaker.voice
        items = [self._stated[name], *(self._draw(name) for _ in range(count - 1))]
        if parameter.kind not in ("choice", "code"):
            items.sort(key=lambda item: item.value)
        *others, last = (item.text for item in items)
        self._slots[name] = "、".join(others) + choose(voice.last_of_list, self._rng) + last
        self.calls = [self._call({name: item}) for item in items]
        if self.tool.apiece:
            self._after += " " * (self._speaker.register == "terse") + self.tool.apiece
        # A list of numbers could be meant as a sum.
        elif parameter.definition["type"] != "string" or self._rng.random() < 0.15:
            self._after += choose(voice.separately, self._rng).format(verb=self.tool.verb)

    def ask_again(self) -> None:
        sentence = self._settle(self.tool.again)
        changed = {name: self._draw(name) for name in PLACEHOLDER.findall(sentence)}
        for name, mention in changed.items():
            # After 8月4號, "大後天再去一次" could count from that day. So the second date is the later one.
            if self.tool.takes[name].kind == "date" and name in self._stated:
                pair = sorted([self._stated[name], mention], key=lambda said: said.value)
                self._stated[name], changed[name] = pair
                self._slots[name] = pair[0].text
        self.calls = [self._call({})]
        self._after += _fill(sentence, {name: mention.text for name, mention in changed.items()})
        self.calls.append(self._call(changed))

    def withdraw(self) -> None:
        """Take back one of the listed values."""
        index = self._rng.randrange(len(self.calls))
        withdrawals = language().withdrawals
        frames = list(withdrawals["named"])
        if len(self.calls) > 2 and index in (0, len(self.calls) - 1):
            frames += withdrawals["last" if index else "first"]
        self.withdrawn.append(self.calls.pop(index))
        item, kept = (
            next(mention.text for mention in call.mentions if mention.parameter == self._listed)
            for call in (self.withdrawn[-1], self._rng.choice(self.calls))
        )
        slots = {
            "item": item,
            "kept": kept,
            "verb": self.tool.verb,
            "label": self.tool.takes[self._listed].label,
        }
        self._after += _fill(self._settle(self._pick(frames)), slots)

    def add_bait(self) -> None:
        takes = self.tool.takes
        free = [name for name in self._stated if name != self._listed and takes[name].kind != "flag"]
        remarks = [(name, remark) for remark in self.tool.bait for name in free if f"{{{name}}}" in remark]
        if remarks and self._rng.random() < OWN_BAIT_ODDS:
            name, frame = self._rng.choice(remarks)
            place = self._rng.choice(["before", "after"])
            if place == "before":
                frame = self._rng.choice(language().lead_ins) + frame
        elif free:
            name = self._rng.choice(free)
            place, frames = self._rng.choice([*language().bait.items()])
            frame = self._pick(frames)
        else:
            raise Rejected("no value left", f"{self.tool.name} has no parameter left for bait")
        bait = self._draw(name)
        self.bait.append(bait)
        slots = {name: bait.text, "bait": bait.text, "value": self._slots[name], "label": takes[name].label}
        remark = _fill(self._settle(frame), slots)
        if place == "inside":
            self._slots[name] = remark
        elif place == "before":
            self._before = remark
        else:
            self._after += remark

    def _pick_traps(self, stated: list[str], count: int) -> list[str]:
        takes = self.tool.takes
        able = [name for name in self._rng.sample(stated, len(stated)) if takes[name].trap]
        if self._speaker.register == "formal":
            # A letter does not say 北車.
            able = [name for name in able if takes[name].stiff or not takes[name].among]
        if count == 1 and able:
            # Nearly every tool takes a date or a name, and they would crowd out the other kinds.
            odds = [1 if takes[name].among else 2 if takes[name].kind == "date" else 4 for name in able]
            return self._rng.choices(able, odds)
        stiff = [name for name in able if takes[name].stiff]
        return stiff + [name for name in able if name not in stiff][: max(count - len(stiff), 0)]

    def _draw(self, name: str) -> Mention:
        parameter = self.tool.takes[name]
        # Values of one sort all differ, so no train ends where it starts and no bait is a right answer.
        drawn = self._drawn[parameter.kind, parameter.among]
        mention = self._speaker.mention(name, parameter, trap=name in self._trapped, taken=drawn)
        drawn.append(mention.value)
        return mention

    def _call(self, changed: Mapping[str, Mention]) -> Asked:
        return Asked(self.tool.name, list({**self._stated, **changed}.values()))

    def _pick(self, frames: list[str]) -> str:
        return self._rng.choice([frame for frame in frames if self.tool.novel or not held_out(frame)])

    def _settle(self, frame: str) -> str:
        self.frames.append(frame)
        return choose([frame], self._rng)


def _fill(sentence: str, slots: Mapping[str, str]) -> str:
    text = ""
    for index, piece in enumerate(PLACEHOLDER.split(sentence)):
        words = slots[piece] if index % 2 else piece
        # A space keeps 2026-09-05 and 14:30 apart.
        if re.fullmatch("[0-9A-Za-z一二三四五六七八九十][0-9A-Za-z]", text[-1:] + words[:1]):
            text += " "
        text += words
    return text
