"""A judge model's answers: asked for once, and then read from the run."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from golddiff.harness.saved import SavedRun, held
from golddiff.harness.threads import as_they_end
from golddiff.models.client import Client, EndpointError
from golddiff.schemas.base import Json
from golddiff.schemas.runs import Judgement


@dataclass(frozen=True)
class LiveJudge:
    client: Client
    params: Json
    concurrency: int


class SavedJudge:
    """Answers from a run's log, as the judge named or else as the last one used. It notes what it lacks."""

    def __init__(self, run: SavedRun, name: str | None) -> None:
        saved = list(run.judgements)
        self._run = run
        self.name = name or (saved[-1].judge if saved else None)
        self._answers = {row.question: row.answer for row in saved if row.judge == self.name}
        self.unanswered: dict[str, str] = {}
        self.last_failure: str | None = None

    def __call__(self, prompt: str) -> str:
        question = hashlib.sha256(prompt.encode()).hexdigest()
        if question not in self._answers:
            self.unanswered[question] = prompt
        # No answer holds no verdict, which leaves the check unscored.
        return self._answers.get(question, "")

    def consult(self, judge: LiveJudge) -> Iterator[None]:
        """Put the unanswered prompts to the model, and yield after each."""
        params = {name: value for name, value in judge.params.items() if value is not None}

        def ask(question: str) -> Judgement | EndpointError:
            messages = [{"role": "user", "content": self.unanswered[question]}]
            try:
                reply = judge.client.complete({"messages": messages} | params)
            except EndpointError as error:
                return error
            if reply.cut_off:
                return EndpointError("Its answer was cut off at the token limit.")
            return Judgement(judge=judge.client.model, question=question, answer=reply.text)

        questions = list(self.unanswered)
        with held(self._run.folder), as_they_end(ask, questions, judge.concurrency) as answers:
            for answer in answers:
                if isinstance(answer, EndpointError):
                    self.last_failure = str(answer)
                else:
                    self._run.judgements.append(answer)
                    self._answers[answer.question] = answer.answer
                yield
