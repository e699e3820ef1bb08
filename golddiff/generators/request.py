"""Write a task's parts as a person's message."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import cycle

from golddiff.errors import InputError
from golddiff.generators.family import segments, stages
from golddiff.generators.parts import Action, Part
from golddiff.generators.template import Stated
from golddiff.generators.wording import Wording

# More than this in one sentence reads as a WHERE clause.
MOST_INLINE = 2

PartValues = Mapping[Part, Mapping[str, Stated]]


@dataclass
class _Narrowing:
    """A run of clauses, by where each is said."""

    adjective: str = ""  # "explicit"
    inline: str = ""  # "that are explicit"
    further: str = ""  # the same, in a sentence of its own
    unless: str = ""  # "that aren't explicit", for the rows to skip


def write_request(
    wording: Wording, rng: random.Random, family: str, parts: Sequence[Part], values: PartValues
) -> str:
    """`values` has what each part may mention."""
    voice, space = rng.choice(wording.language.voices), wording.language.space
    first, *later = stages(parts)
    bodies = [_StageWriter(wording, rng, first, values, voice.ask).write()]
    links = cycle(rng.sample(wording.language.frames["next_stage"], k=3) if later else [])
    bodies += [_StageWriter(wording, rng, stage, values, None, next(links)).write() for stage in later]
    paragraphs = [space.join(body) for body in bodies]
    for part in parts:
        for name in part.values:
            if not any(values[part][name].text in paragraph for paragraph in paragraphs):
                raise InputError(f"{wording.path}: a wording of {part.name} leaves out {{{name}}}")

    keys = (family, *(f"{family}.{part.name}" for part in parts))
    openers = [text for key in keys for text in wording.text.openers.get(key, [])]
    opener = wording.fill(openers, rng) if openers and rng.random() < 0.8 else ""
    start = space.join(filter(None, [wording.fill(voice.greeting, rng), opener]))
    closing = wording.fill(voice.closing, rng)
    if later and rng.random() < 0.25:
        numbered = [f"{number}. {paragraph}" for number, paragraph in enumerate(paragraphs, 1)]
        request = "\n".join(filter(None, [start, *numbered, closing]))
    else:
        request = space.join(filter(None, [start, "\n\n".join(paragraphs), closing]))
    for rough, smooth in wording.language.smoothed.items():
        request = request.replace(rough, smooth)
    return reduce(_told_apart_once, (values[part][name] for part in parts for name in part.values), request)


def _told_apart_once(request: str, value: Stated) -> str:
    """After "Sam Lee (the one in Leeds)", a person just says "Sam Lee"."""
    if not (value.lookup and isinstance(value.value, tuple)):
        return request
    before, first, after = request.partition(value.text)
    return before + first + after.replace(value.text, value.value[0])


class _StageWriter:
    """Writes the sentences of one stage. Only the first has an `ask`; each later one opens with its `link`."""

    def __init__(
        self,
        wording: Wording,
        rng: random.Random,
        parts: Sequence[Part],
        values: PartValues,
        ask: list[str] | None,
        link: str = "",
    ) -> None:
        self._wording = wording
        self._rng = rng
        self._values = values
        self._ask = ask
        self._link = link
        self._segments = segments(parts)
        self._actions = [part for part in parts if isinstance(part, Action)]
        self._noun = ""

    def write(self) -> list[str]:
        source, *clauses = self._segments[0]
        self._noun = self._say(source, "noun")
        narrowing = self._narrow(clauses, may_precede=True)
        sentences = self._action_first(narrowing) if self._rng.random() < 0.75 else []
        sentences = sentences or self._selection_first(narrowing)
        for action in self._actions:
            if self._wording.part(action.name).after:
                sentences.append(self._say(action, "after"))
        return [sentence[:1].upper() + sentence[1:] for sentence in sentences]

    def _action_first(self, narrowing: _Narrowing) -> list[str]:
        """ "Remove the songs that ..., but keep any that ...". Empty where that order could be misread."""
        source, (action, *later) = self._segments[0][0], self._actions
        wording = self._wording.part(action.name)
        own_leads = wording.lead_from.get(source.name)
        if len(self._segments) > 1 or not (own_leads or wording.lead):
            return []
        # After an exception, "those" could mean the rows that were spared.
        if later and (narrowing.unless or narrowing.further):
            return []

        defined_after = bool(narrowing.inline) and not narrowing.adjective and self._rng.random() < 0.12
        slots = self._source_slots(narrowing)
        form = "some" if defined_after else "all"
        do = self._fill(
            own_leads or wording.lead,
            action,
            selection=self._frame(f"{form}_in_source", **slots),
            matching=self._frame(form, **slots),
        )
        sentences = []
        if defined_after:
            sentences.append(self._frame("define", clauses=narrowing.inline))
        if narrowing.further:
            sentences.append(self._frame("only", clauses=narrowing.further))
        if narrowing.unless:
            spare = self._fill(
                wording.spare or self._wording.language.frames["spare"], clauses=narrowing.unless
            )
            if not sentences and len(do) < 110 and self._rng.random() < 0.6:
                do = self._frame("but", do=do, spare=spare)
            else:
                sentences.append(self._frame("spare_sentence", spare=spare))
        if later:
            sentences.append(
                self._frame("then", do=self._acts(later, self._frame("those_items", items=self._noun)))
            )
        return [self._fill(self._ask or [self._link], do=do), *sentences]

    def _selection_first(self, narrowing: _Narrowing) -> list[str]:
        """ "Find the songs that .... Of those, take the top ten. Put them in ..."."""
        source = self._segments[0][0]
        slots = self._source_slots(narrowing) | {"clauses": narrowing.inline}
        form = "find" if narrowing.inline else "start"
        if not self._ask:
            sentences = [self._fill([self._link], do=self._frame(f"{form}_next", **slots))]
        elif self._wording.part(source.name).whole and not narrowing.adjective and self._rng.random() < 0.6:
            sentences = [self._frame(f"{form}_in_whole", whole=self._say(source, "whole"), **slots)]
        else:
            sentences = [self._frame(form, **slots)]
        sentences += self._afterthoughts(narrowing)
        for hop, *clauses in self._segments[1:]:
            those = self._frame("rest" if narrowing.unless else "those")
            sentences.append(self._say(hop, "say", those=those, items=self._noun))
            if self._wording.part(hop.name).noun:
                self._noun = self._say(hop, "noun")
            narrowing = self._narrow(clauses, may_precede=False)
            sentences += self._afterthoughts(narrowing)
        do = self._acts(self._actions, self._frame("rest" if narrowing.unless else "them", items=self._noun))
        return [*sentences, self._fill(self._ask, do=do) if self._ask else self._frame("step", do=do)]

    def _afterthoughts(self, narrowing: _Narrowing) -> list[str]:
        said = {"narrow": narrowing.further, "ignore": narrowing.unless}
        return [
            self._frame(frame, clauses=clauses, items=self._noun)
            for frame, clauses in said.items()
            if clauses
        ]

    def _acts(self, actions: Sequence[Action], them: str) -> str:
        again = self._frame("them_again")
        said = [
            self._say(action, "say", them=again if place else them) for place, action in enumerate(actions)
        ]
        if len(said) > 2:
            said[:2] = [self._frame("list", first=said[0], second=said[1])]
        return reduce(lambda first, second: self._frame("and_do", first=first, second=second), said)

    def _narrow(self, clauses: Sequence[Part], *, may_precede: bool) -> _Narrowing:
        adjective = ""
        kept: list[str] = []
        skipped: list[str] = []
        for place, clause in enumerate(clauses):
            wording = self._wording.part(clause.name)
            # The first clause is the point of the request, so it is seldom an exception.
            as_exception = self._rng.random() < (0.65 if place or not may_precede else 0.1)
            if may_precede and wording.adjective and not adjective and self._rng.random() < 0.7:
                adjective = self._say(clause, "adjective")
            elif wording.unless and (as_exception or not wording.say):
                skipped.append(self._say(clause, "unless"))
            else:
                kept.append(self._say(clause, "say"))
        inline = MOST_INLINE if may_precede else 0
        if sum(map(len, kept[:inline])) > 110:
            inline = 1
        return _Narrowing(
            adjective,
            self._joined("both", kept[:inline]),
            self._joined("both", kept[inline:]),
            self._joined("either", skipped),
        )

    def _joined(self, frame: str, clauses: list[str]) -> str:
        shared = re.compile(self._wording.language.shared_start)
        if frame == "both" and all(map(shared.match, clauses)):
            clauses = clauses[:1] + [shared.sub("", clause, count=1) for clause in clauses[1:]]
        if frame == "either" and len(clauses) > 2:
            clauses = [self._joined("another", clauses[:-1]), clauses[-1]]
        return (
            reduce(lambda first, second: self._frame(frame, first=first, second=second), clauses)
            if clauses
            else ""
        )

    def _source_slots(self, narrowing: _Narrowing) -> dict[str, str]:
        items = self._frame("items", adjective=narrowing.adjective, noun=self._noun)
        return {
            "items": items if narrowing.adjective else self._noun,
            "place": self._say(self._segments[0][0], "say"),
            "which": self._frame("which", clauses=narrowing.inline) if narrowing.inline else "",
        }

    def _say(self, part: Part, form: str, **slots: str) -> str:
        options = getattr(self._wording.part(part.name), form)
        if not options:
            raise InputError(f"{self._wording.path}: [parts.{part.name}] needs `{form}`")
        return self._fill(options, part, **slots)

    def _frame(self, name: str, **slots: str) -> str:
        return self._fill(self._wording.language.frames[name], **slots)

    def _fill(self, options: list[str], part: Part | None = None, /, **slots: str) -> str:
        values = self._values[part] if part else {}
        return self._wording.fill(
            options, self._rng, **({name: v.text for name, v in values.items()} | slots)
        )
