"""The agent loop: let a model play an episode to its end."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from pydantic_core import to_json

from golddiff.models.client import Chat, EndpointError
from golddiff.models.reply import Reply
from golddiff.models.text_calls import calls_in
from golddiff.models.wire import native_request, text_request
from golddiff.schemas.base import Json

# An episode's call budget ends it sooner. This is for tools that have none.
MAX_REQUESTS = 500


class Playable(Protocol):
    """An episode, or anything that is played like one."""

    @property
    def messages(self) -> list[Json]: ...

    @property
    def tools(self) -> list[Json]: ...

    @property
    def done(self) -> bool: ...

    def call(self, name: str, arguments: str, /) -> Json: ...

    def end_turn(self, reply: str, /) -> str | None: ...


@dataclass
class Transcript:
    """`messages` are in OpenAI's form under either protocol, with each call as the model made it."""

    messages: list[Json]
    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cut_off: int = 0
    # Replies whose calls came as text although native tools were offered.
    calls_as_text: int = 0
    # What stopped the episode early. Its grade then says nothing about the model.
    error: EndpointError | None = None
    call_ids: set[str] = field(default_factory=set)

    def add(self, reply: Reply) -> list[Json]:
        """Gives the reply's calls as they were added, each under an id of its own."""
        self.requests += 1
        self.prompt_tokens += reply.prompt_tokens
        self.completion_tokens += reply.completion_tokens
        self.cut_off += reply.cut_off
        calls = []
        for call in reply.calls:
            # Mistral's template takes only ids of nine letters and digits.
            call_id = call.id if call.id and call.id not in self.call_ids else f"c{len(self.call_ids):08}"
            self.call_ids.add(call_id)
            function = {"name": call.name, "arguments": call.arguments}
            calls.append({"id": call_id, "type": "function", "function": function} | call.echo)
        message = {"role": "assistant", "content": reply.text}
        self.messages.append(message | ({"tool_calls": calls} | reply.echo if calls else {}))
        return calls


def play(
    episode: Playable,
    chat: Chat,
    *,
    native_tools: bool = True,
    params: Mapping[str, object] | None = None,
    max_requests: int = MAX_REQUESTS,
) -> Transcript:
    """`params` join each request, and one that is None is left out. No reply makes this raise."""
    transcript = Transcript(episode.messages.copy())
    while not episode.done and transcript.requests < max_requests:
        tools = episode.tools
        request = (native_request if native_tools else text_request)(transcript.messages, tools)
        request |= params or {}
        try:
            reply = chat.complete({name: value for name, value in request.items() if value is not None})
        except EndpointError as error:
            transcript.error = error
            break
        offered = [tool["function"]["name"] for tool in tools]
        written = calls_in(reply.text, offered) if offered and not reply.calls else []
        if not native_tools:
            reply = reply.model_copy(update={"calls": reply.calls or written})
        elif written:
            # No application would run these, but they are not abstaining either: they count as one garbled call.
            transcript.calls_as_text += 1
            episode.call(written[0].name, "(sent as plain text)")

        calls = transcript.add(reply)
        results = [episode.call(call["function"]["name"], call["function"]["arguments"]) for call in calls]
        if calls and _shows_results(episode):
            transcript.messages += [
                {"role": "tool", "tool_call_id": call["id"], "content": to_json(result).decode()}
                for call, result in zip(calls, results, strict=True)
            ]
        elif (message := episode.end_turn(reply.text)) is not None:
            transcript.messages.append({"role": "user", "content": message})
    return transcript


def _shows_results(episode: Playable) -> bool:
    """An episode that is one assistant message leaves its calls unanswered."""
    return not episode.messages[-1].get("tool_calls")
