"""Splits a message as it arrives."""

from typing import NamedTuple

from . import _options
from ._native import Classifier
from ._warning import warn


class Due(NamedTuple):
    """More of each side. Either may be empty, and the reasoning comes first."""

    reasoning: str
    content: str


class Deltas:
    """The pieces of one message, on their way through the native classifier."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        # A server that counts in UTF-16 may cut a character between two deltas.
        self._high_surrogate = ""

    def feed(self, delta: str | None) -> Due:
        """Takes the next piece of text, and gives what is now due. None, as in an empty chunk, adds nothing."""
        if delta is not None and not isinstance(delta, str):
            raise _options.wrong_type("delta", "a str", delta)
        text = self._high_surrogate + (delta or "")
        end = len(text) - ("\ud800" <= text[-1:] <= "\udbff")
        self._high_surrogate = text[end:]
        return _due(self._classifier.feed(text[:end]))

    def finish(self, *, cut_off: bool = False) -> Due:
        """Ends the message, and gives all that is still held. The stream is then ready for another.

        `cut_off` says that the token limit or a tool call ended it, so that an open block is reasoning.
        """
        _options.flag("cut_off", cut_off)
        held, self._high_surrogate = self._high_surrogate, ""
        first, last = _due(self._classifier.feed(held)), _due(self._classifier.finish(cut_off))
        return Due(first.reasoning + last.reasoning, first.content + last.content)


def _due(given: tuple[str, str, str | None]) -> Due:
    reasoning, content, warning = given
    if warning is not None:
        warn(warning)
    return Due(reasoning, content)
