"""Asking the user in the middle of a request. The page puts the question, and sends the request again."""

from collections.abc import Mapping

from crackgauge.errors import UsageError

Answers = Mapping[str, str]
"""The choice that was made, by the question's text."""


class QuestionError(UsageError):
    """Nothing was done yet."""

    def __init__(self, question: str, choices: tuple[str, ...]) -> None:
        super().__init__(question)
        self.choices = choices


def ask(answers: Answers, question: str, *choices: str) -> int:
    """The index of the user's choice. The first is the one that the page suggests; it also offers to cancel."""
    if answers.get(question) not in choices:
        raise QuestionError(question, choices)
    return choices.index(answers[question])
