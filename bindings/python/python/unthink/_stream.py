"""Splits a message as it arrives."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from . import _options
from ._options import StreamDetection
from ._splitter import Splitter, splitter_for
from ._warning import warn

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Due(NamedTuple):
    """More of each side. Either may be empty, and the reasoning comes first."""

    reasoning: str
    content: str


class Stream:
    """Splits one message as it arrives. However the text is cut, the joined output is the same.

    Args:
        splitter: The detection options. Or give them as keywords, but for `min_confidence`.
        eager: Give reasoning as it arrives, not when its closer proves it.
        max_pending: Characters to hold for a closer to come. The default is 1,000,000.
        max_lead: Characters to hold for an opener to come. The default is 8,192.
    """

    def __init__(
        self,
        splitter: Splitter | None = None,
        *,
        eager: bool = False,
        max_pending: int | None = None,
        max_lead: int | None = None,
        **options: Unpack[StreamDetection],
    ) -> None:
        if "min_confidence" in options:
            raise TypeError("a stream never guesses, so it takes no min_confidence")
        if splitter is None:
            splitter = splitter_for(options)
        elif not isinstance(splitter, Splitter):
            raise _options.wrong_type("splitter", "a Splitter", splitter)
        elif options:
            raise TypeError("give a splitter or detection options, not both")
        self._classifier = splitter._engine.classifier(
            _options.flag("eager", eager),
            _options.count("max_pending", max_pending),
            _options.count("max_lead", max_lead),
        )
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
