"""The Splitter and its Stream, and the functions that call one."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from . import _options, _records, _surrogates
from ._native import Engine, Split
from ._options import Detection, File, Mode, Prefilled, StreamDetection, Strings, Unclosed
from ._stream import Deltas
from ._warning import warn

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Ctrl-C is heard between batches of this many texts.
BATCH = 4096


class Splitter:
    """Detection options, ready for use on many texts. It is safe across threads, and pickles with its files.

    Args:
        prefilled: The prompt already opened the block, so the text starts inside it. With "auto" the model
            tells from the text.
        min_confidence: Results below this count as no reasoning. The default is 51, and 80 for cleaning.
        unclosed: What a block is when its end cannot be found. By default it is reasoning in a whole text and
            content in a stream, and cleaning leaves it alone.
        open: More openers, each with its closer in `close`.
        close: Their closers. One with no opener ends reasoning that starts with the text.
        disable: Strategies, patterns, marker sets or dialects to turn off.
        config: TOML files to lay over the built-in rules.
        model: A model file made by `unthink --learn`.
    """

    def __init__(
        self,
        *,
        prefilled: Prefilled = False,
        min_confidence: int | None = None,
        unclosed: Unclosed | None = None,
        open: Strings = (),
        close: Strings = (),
        disable: Strings = (),
        config: File | Iterable[File] | None = None,
        model: File | None = None,
    ) -> None:
        sides = ("reasoning", "content")
        settings = {
            "prefilled": _options.prefill(prefilled),
            "min_confidence": _options.count("min_confidence", min_confidence, most=100),
            "unclosed": None if unclosed is None else _options.choice("unclosed", unclosed, sides),
            "open": _options.strings("open", open),
            "close": _options.strings("close", close),
            "disable": [name for names in _options.strings("disable", disable) for name in names.split(",")],
            "config": [_options.text_file("config", path) for path in _options.repeated(config)],
            "model": None if model is None else _options.binary_file("model", model),
        }
        self.__setstate__(settings)

    def __getstate__(self) -> dict[str, Any]:
        return self._settings

    def __setstate__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._engine = Engine(json.dumps(settings | {"model": None}), settings["model"])

    def split(self, text: str) -> Split:
        """Splits one message."""
        return self._engine.split(text)

    def split_many(self, texts: Iterable[str | None], *, jobs: int | None = None) -> list[Split | None]:
        """Splits each text, without the GIL, on `jobs` threads or else on all cores.

        `texts` is any iterable, or an Arrow array. None, and pandas' NaN and NA, give None.
        """
        if isinstance(texts, (str, bytes, Mapping)) or not isinstance(texts, Iterable) or _is_table(texts):
            raise _options.wrong_type("texts", "a list or a column of texts", texts)
        jobs = _options.count("jobs", jobs, least=1)
        rest = iter(texts.to_pylist() if hasattr(texts, "to_pylist") else texts)
        results: list[Split | None] = []
        while batch := list(islice(rest, BATCH)):
            present = [text if isinstance(text, str) or not _records.is_missing(text) else None for text in batch]
            results += self._engine.split_many(present, len(results), jobs)
        return results

    def explain(self, text: str) -> Split:
        """Splits one message, and says how in the result's `explain`. Offsets are indexes into `text`."""
        result = json.loads(self._engine.explain(text))
        _surrogates.count_pairs_twice(result["explain"], text)
        return Split(**result)

    def clean(
        self,
        record: Any,
        mode: Mode = "move",
        *,
        field: Strings = (),
        to: str | None = None,
        keep_last: bool = False,
        reasoning_key: str | None = None,
        min_probability: float | None = None,
    ) -> Any:
        """Returns a new record with the reasoning out of the visible text. Values of any type are kept.

        A message that is in doubt is left alone. An UnthinkWarning tells of it, and of anything that was not read.

        Args:
            record: A row, a conversation, an API response or an export, as dicts and lists. None gives None.
            mode: "move" puts the reasoning in the shape's own place for it, "drop" deletes it, and "inline"
                makes it one leading block.
            field: Where the model's text is, as in jq, if the shape is not a known one.
            to: The dialect that "inline" writes. The default is "think".
            keep_last: Clean only the turns before the user's last message.
            reasoning_key: Keep the reasoning under this key, beside the text.
            min_probability: Act on a guess whose probability is at least this.

        Raises:
            ValueError: The record is of no known shape, or is a provider's error or an event of a stream.
        """
        cleaning = {
            "mode": _options.choice("mode", mode, ("move", "drop", "inline")),
            "field": _options.strings("field", field),
            "to": _options.word("to", to),
            "keep_last": _options.flag("keep_last", keep_last),
            "reasoning_key": _options.word("reasoning_key", reasoning_key),
            "min_probability": _options.probability("min_probability", min_probability),
        }
        if isinstance(record, str) and mode == "move":
            raise ValueError("a str has no place to move reasoning to; use split, or mode='drop' or 'inline'")

        settings = json.dumps(cleaning)
        warnings: list[str] = []

        def rewrite(value: Any) -> bytes | None:
            cleaned, warnings[:] = self._engine.clean(json.dumps(value, check_circular=False), settings)
            return cleaned

        cleaned = _records.through_json(record, rewrite)
        for words in warnings:
            warn(words)
        return cleaned

    def stream(self, *, eager: bool = False, max_pending: int | None = None, max_lead: int | None = None) -> Stream:
        """A Stream with these detection options, but for `min_confidence`: a stream never guesses."""
        return Stream(self, eager=eager, max_pending=max_pending, max_lead=max_lead)


class Stream(Deltas):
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
        settings = {
            "eager": _options.flag("eager", eager),
            "max_pending": _options.count("max_pending", max_pending),
            "max_lead": _options.count("max_lead", max_lead),
        }
        super().__init__(splitter._engine.classifier(json.dumps(settings)))


def _is_table(value: object) -> bool:
    """Iterating over a data frame gives the names of its columns, which would pass for texts."""
    return hasattr(type(value), "columns")


_DEFAULT = Splitter()


def splitter_for(options: StreamDetection) -> Splitter:
    return Splitter(**options) if options else _DEFAULT


def split(text: str, **options: Unpack[Detection]) -> Split:
    """Splits one message. The options are a Splitter's; for many calls with options, make one."""
    return splitter_for(options)._engine.split(text)


def split_many(
    texts: Iterable[str | None], *, jobs: int | None = None, **options: Unpack[Detection]
) -> list[Split | None]:
    """Splits each text, on all cores. See Splitter for the options, and Splitter.split_many."""
    return splitter_for(options).split_many(texts, jobs=jobs)


def clean(
    record: Any,
    mode: Mode = "move",
    *,
    field: Strings = (),
    to: str | None = None,
    keep_last: bool = False,
    reasoning_key: str | None = None,
    min_probability: float | None = None,
    **options: Unpack[Detection],
) -> Any:
    """Returns a new record with the reasoning out of the visible text. See Splitter and Splitter.clean."""
    return splitter_for(options).clean(
        record,
        mode,
        field=field,
        to=to,
        keep_last=keep_last,
        reasoning_key=reasoning_key,
        min_probability=min_probability,
    )
