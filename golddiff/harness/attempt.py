"""One attempt at a case: play it with a model, and play it again from its record."""

from collections.abc import Sequence

from golddiff.dataset.reader import Dataset
from golddiff.engine.code_mode import EXEC_CODE, CodeMode
from golddiff.engine.episode import Episode, Judge, Verdict
from golddiff.models.agent import play
from golddiff.models.client import Chat
from golddiff.schemas.base import Json
from golddiff.schemas.cases import Case
from golddiff.schemas.runs import Attempt, Failure, Message, PlayedCall, PlayedTurn, Setup, Usage


class _Recorded:
    """An episode that notes what reaches it. Of code, that is the calls it makes."""

    def __init__(self, episode: Episode | CodeMode) -> None:
        self._episode = episode
        self._ended: list[PlayedTurn] = []
        self._calls: list[PlayedCall] = []

    @property
    def messages(self) -> list[Json]:
        return self._episode.messages

    @property
    def tools(self) -> list[Json]:
        return self._episode.tools

    @property
    def done(self) -> bool:
        return self._episode.done

    @property
    def played(self) -> list[PlayedTurn]:
        return self._ended + ([PlayedTurn(calls=self._calls, reply=None)] if self._calls else [])

    def call(self, name: str, arguments: str) -> Json:
        if name != EXEC_CODE or not isinstance(self._episode, CodeMode):
            self._calls.append(PlayedCall(name=name, arguments=arguments))
            return self._episode.call(name, arguments)
        earlier = len(self._episode.calls_in_code)
        result = self._episode.call(name, arguments)
        self._calls += [
            PlayedCall(name=tool, arguments=text, in_code=True)
            for tool, text in self._episode.calls_in_code[earlier:]
        ]
        return result

    def end_turn(self, reply: str) -> str | None:
        self._ended.append(PlayedTurn(calls=self._calls, reply=reply))
        self._calls = []
        return self._episode.end_turn(reply)


def attempt(dataset: Dataset, case: Case, run: int, chat: Chat, setup: Setup) -> Attempt:
    params = getattr(case, "params", {}) | setup.params
    with dataset.episode(case.id) as episode:
        # Without a world, a call gives code nothing to work on.
        recorded = _Recorded(CodeMode(episode) if setup.code and hasattr(case, "world") else episode)
        transcript = play(recorded, chat, native_tools=setup.native_tools, params=params)
    error = transcript.error
    return Attempt(
        id=case.id,
        run=run,
        failure=Failure(kind="overflow" if error.overflow else "endpoint", message=str(error))
        if error
        else None,
        usage=Usage(
            calls=sum(len(message.get("tool_calls", ())) for message in transcript.messages),
            calls_in_code=sum(call.in_code for turn in recorded.played for call in turn.calls),
            turns=transcript.requests,
            prompt_tokens=transcript.prompt_tokens,
            completion_tokens=transcript.completion_tokens,
        ),
        cut_off=transcript.cut_off > 0,
        calls_as_text=transcript.calls_as_text > 0,
        played=recorded.played,
        messages=[Message.model_validate(message) for message in transcript.messages],
    )


def regrade(dataset: Dataset, case_id: str, played: Sequence[PlayedTurn], judge: Judge | None) -> Verdict:
    """Worlds are deterministic, so the same calls give the same state. No model is asked, and no code is run."""
    with dataset.episode(case_id) as episode:
        for turn in played:
            for call in turn.calls:
                episode.call(call.name, call.arguments)
            if turn.reply is not None:
                episode.end_turn(turn.reply)
        return episode.grade(judge)
