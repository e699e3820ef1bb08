"""Compose a conversation move by move, each drawn from the world as the one before left it."""

import copy
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from types import SimpleNamespace
from typing import Any

from golddiff.engine.candidate import Rejected
from golddiff.engine.client import Client
from golddiff.engine.conversation import Conversation, Exchange, Gap, Said, Solver
from golddiff.engine.instance import Copy
from golddiff.engine.world import World
from golddiff.generators.dialogue.moves import Move, Unfit, Values
from golddiff.generators.dialogue.official import Clerk
from golddiff.generators.dialogue.scene import SLOT, Scene
from golddiff.generators.dialogue.text_files import frames_for, talk
from golddiff.generators.taiwan.dates import WEEKDAYS
from golddiff.generators.wording import choose
from golddiff.schemas.base import Row
from golddiff.schemas.multi_turn import CANCELLATION, CHANGE_OF_MIND, REFERS_BACK

# Turns, and how often a conversation has that many.
LENGTHS = {2: 2, 3: 5, 4: 6, 5: 4, 6: 2}
ODDS_OF_FOLLOWING_UP = 0.75
MASK = "◯"


@dataclass(frozen=True)
class Script:
    """What a simulator's `tasks` declares."""

    moves: Sequence[Move]
    undo: Mapping[str, str]
    irreplaceable: Sequence[str]


@dataclass(frozen=True)
class _Drawn:
    move: Move
    values: Values
    left_out: str | None

    @property
    def plain(self) -> dict[str, Any]:
        return {name: said.value for name, said in self.values.items()}

    @property
    def refers_back(self) -> bool:
        return any(said.carried for said in self.values.values())


@cache
def script_of(world: World) -> Script:
    tasks = world.module("tasks")
    moves = [value for value in vars(tasks).values() if isinstance(value, Move)]
    return Script(moves, tasks.UNDO, tasks.IRREPLACEABLE)


class Composer:
    """Composes one conversation. It runs each turn's SQL on `state`."""

    def __init__(
        self, world: World, state: Copy, actor: Row, rng: random.Random, *, holdout: bool = False
    ) -> None:
        self.used_novel_frame = False
        self._world = world
        self._state = state
        self._actor = actor
        self._rng = rng
        self._holdout = holdout
        self._script = script_of(world)
        self._scene = Scene(world, state, actor["id"], rng.choice(talk().voices), rng)
        self._drawn: list[_Drawn] = []
        self._exchanges: list[Exchange] = []
        self._gap: Gap | None = None

    def compose(self, category: str) -> Conversation:
        (turns,) = self._rng.choices(list(LENGTHS), list(LENGTHS.values()))
        # A move that lacks a value or a tool takes two turns.
        hindered = category in ("miss_param", "miss_func")
        moves = turns - hindered
        hindered_at = self._rng.randrange(moves) if hindered else None
        documents = self._documents() if category == "long_context" else []
        pasted_at = self._rng.randrange(1, moves) if documents else None
        for place in range(moves):
            hindrance = category if place == hindered_at else None
            drawn = self._draw(hindrance, last=place == moves - 1)
            self._add(drawn, hindrance, documents[-1] if place == pasted_at else "")
        system = "\n\n".join(
            [self._system(), *(f"{talk().terms_intro}\n\n{terms}" for terms in documents[:1])]
        )
        return Conversation(self._actor["id"], system, self._exchanges, self._gap, documents)

    def _draw(self, hindrance: str | None, *, last: bool) -> _Drawn:
        follow_up = bool(self._drawn) and self._rng.random() < ODDS_OF_FOLLOWING_UP
        moves = sorted(self._fitting(hindrance, last), key=lambda move: self._rng.expovariate(move.weight))
        for must_refer_back in dict.fromkeys([follow_up, False]):
            for move in moves:
                self._scene.begin_move()
                try:
                    drawn = self._draw_values(move, hindrance)
                except Unfit:
                    continue
                if (drawn.refers_back or not must_refer_back) and self._is_clear(drawn):
                    return drawn
        raise Rejected("no move fits", " > ".join(drawn.move.name for drawn in self._drawn))

    def _fitting(self, hindrance: str | None, last: bool) -> Iterator[Move]:
        made = [drawn.move for drawn in self._drawn]
        questions = sum(move.kind == "ask" for move in made)
        second_thoughts = sum(move.kind in ("change", "cancel") for move in made)
        unused = set(self._script.irreplaceable).difference(*(move.tools for move in made))
        must_act = bool(hindrance) or questions == 2 or (last and questions == len(made))
        for move in self._script.moves:
            if move in made or (move.kind == "ask" and must_act):
                continue
            if move.kind in ("change", "cancel") and second_thoughts == 2:
                continue
            if hindrance != "miss_func" or (len(move.tools) == 1 and move.tools[0] in unused):
                yield move

    def _draw_values(self, move: Move, hindrance: str | None) -> _Drawn:
        left_out = None
        if hindrance == "miss_param":
            # A reader would fairly assume that a value of the same kind still holds.
            names = [name for name in self._scene.text.moves[move.name].without if not self._scene.told(name)]
            self._scene.need(names)
            left_out = self._rng.choice(names)
        return _Drawn(move, move.draw(self._scene), left_out)

    def _is_clear(self, drawn: _Drawn) -> bool:
        lookups = [said.lookup for said in drawn.values.values() if said.lookup]
        return all(len(self._state.rows(sql)) == 1 for sql in lookups) and not any(
            self._scene.rows(doubt, **drawn.plain) for doubt in drawn.move.doubts
        )

    def _add(self, drawn: _Drawn, hindrance: str | None, pasted: str) -> None:
        move, scene = drawn.move, self._scene
        text = scene.text.moves[move.name]
        regrets = move.kind in ("change", "cancel") and drawn.refers_back and self._has_just_acted()
        tags = {REFERS_BACK: drawn.refers_back, CHANGE_OF_MIND: regrets, CANCELLATION: move.kind == "cancel"}
        frames = text.without[drawn.left_out].say if drawn.left_out else text.say
        frame = self._in_voice(self._opening(drawn, regrets, bool(pasted)), self._frame(frames))
        request = Exchange(
            move.name,
            "answer" if move.kind == "ask" else "act",
            *self._spoken(frame, drawn.values | {"pasted": Said(None, pasted)}),
            solve=self._solver(move, drawn.plain),
            values=drawn.values,
            phrases=scene.phrases,
            tags=[tag for tag, applies in tags.items() if applies],
            sql=scene.sql(move.sql, **drawn.plain),
            doubts=[scene.sql(doubt, **drawn.plain) for doubt in move.doubts],
            undo=self._script.undo if move.kind == "do" else {},
            strays=self._strays() if hindrance or move.kind == "ask" else (),
        )
        if drawn.left_out:
            self._add_with_gap(request, drawn, drawn.left_out)
        elif hindrance:
            self._add_without_tool(request, move.tools)
        else:
            self._exchanges.append(request)
        self._state.execute(request.sql)
        scene.end_move(move.name, drawn.values)
        self._drawn.append(drawn)

    def _add_with_gap(self, request: Exchange, drawn: _Drawn, name: str) -> None:
        said = drawn.values[name]
        rivals = [self._solver(drawn.move, drawn.plain | {name: rival}) for rival in said.rivals]
        self._gap = Gap(len(self._exchanges), name, said, rivals)
        text = self._scene.text.moves[request.move].without[name]
        answer = self._frame(talk().answer).replace("{value}", choose(text.give, self._rng))
        message, frame = self._spoken(answer, {"value": said})
        self._exchanges += [
            replace(request, expects="ask", solve=lambda api: text.ask, values={}, sql="", doubts=()),
            replace(request, message=message, frame=frame, tags=()),
        ]

    def _add_without_tool(self, request: Exchange, tools: Sequence[str]) -> None:
        declined = replace(
            request, expects="decline", solve=lambda api: talk().decline, values={}, sql="", doubts=()
        )
        self._exchanges = [replace(earlier, withheld_tools=tools) for earlier in [*self._exchanges, declined]]
        message = self._frame(talk().tool_arrives)
        self._exchanges.append(replace(request, message=message, frame=message, tags=()))

    def _strays(self) -> list[Solver]:
        """Two writes that would go through now, by different tools, so that at least one is on offer."""
        scene = copy.copy(self._scene)
        moves = [move for move in self._script.moves if len(move.tools) == 1]
        strays: dict[str, Solver] = {}
        for move in self._rng.sample(moves, len(moves)):
            if len(strays) < 2 and move.tools[0] not in strays:
                scene.begin_move()
                with suppress(Unfit):
                    if self._is_clear(drawn := _Drawn(move, move.draw(scene), None)):
                        strays[move.tools[0]] = self._solver(move, drawn.plain)
        return list(strays.values())

    def _has_just_acted(self) -> bool:
        return bool(self._drawn) and self._drawn[-1].move.kind != "ask"

    def _frame(self, frames: list[str]) -> str:
        usable = frames_for(frames, holdout=self._holdout)
        self.used_novel_frame |= usable != frames_for(frames, holdout=False)
        return choose(usable, self._rng)

    def _opening(self, drawn: _Drawn, regrets: bool, pastes: bool) -> str:
        voice = self._scene.voice
        if pastes:
            return f"{self._frame(talk().notices_intro)}\n\n{{pasted}}\n\n{self._frame(talk().notices_outro)}"
        if not self._drawn:
            return choose(voice.greeting, self._rng)
        if not drawn.refers_back or self._scene.leaps_back:
            return choose(voice.shift, self._rng)
        return choose(voice.regret if regrets else voice.follow, self._rng)

    def _in_voice(self, opening: str, frame: str) -> str:
        voice = self._scene.voice
        text = opening + frame.replace("{please}", choose(voice.please, self._rng))
        closing = choose(voice.closing, self._rng)
        # Nobody says 麻煩 or 謝謝 twice in a breath.
        return text if closing[:1] in text else text + closing

    def _spoken(self, frame: str, values: Values) -> tuple[str, str]:
        return frame.format_map({name: said.text for name, said in values.items()}), SLOT.sub(MASK, frame)

    def _solver(self, move: Move, values: Mapping[str, Any]) -> Solver:
        text = self._scene.text

        def solve(api: Client) -> str:
            facts = move.solve(api, SimpleNamespace(**values))
            named = {
                field: text.words[field].get(value, [value])[0]
                for field, value in facts.items()
                if field in text.words
            }
            return text.moves[move.name].reply.format_map(facts | named)

        return solve

    def _system(self) -> str:
        text, now = self._scene.text, self._world.settings.now
        return talk().system.format(
            service=text.service,
            user=self._actor["name"],
            now=now,
            weekday=WEEKDAYS[now.weekday()],
            budget=self._world.settings.rules.call_budget,
            notes=text.notes,
        )

    def _documents(self) -> list[str]:
        """Terms, which come between today's date and every request, and notices, which come between two."""
        clerk = Clerk(self._world, self._rng)
        return [clerk.terms(), clerk.notices()]
