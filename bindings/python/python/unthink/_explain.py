"""An explanation with the command line's keys, and offsets in code points."""

import re
from typing import Any

MAX_SPANS = 10_000
EXCERPT = 80
SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")

Range = tuple[int, int]


def describe(explanation: dict[str, Any], text: str) -> dict[str, Any]:
    """Takes the native module's explanation, whose offsets are in bytes."""
    markers, steps, spans = explanation["markers"], explanation["steps"], explanation["spans"]
    notes = markers + [note for step in steps for note in step["notes"]]
    ranges = [span for _, span in notes if span] + [span[1:] for span in spans[:MAX_SPANS]]
    index = _indexes(text, {offset for span in ranges for offset in span})

    def note(words: str, span: Range | None) -> dict[str, Any]:
        if span is None:
            return {"note": words}
        start, end = index[span[0]], index[span[1]]
        line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
        return {"span": [start, end], "line": line, "column": column, "text": _head(text[start:end]), "note": words}

    described = {
        "markers": [note(*each) for each in markers],
        "steps": [step | {"notes": [note(*each) for each in step["notes"]]} for step in steps],
        "spans": [{"kind": kind, "span": [index[start], index[end]]} for kind, start, end in spans[:MAX_SPANS]],
        "advice": explanation["advice"],
    }
    return described | {"more_spans": len(spans) - MAX_SPANS} if len(spans) > MAX_SPANS else described


def _indexes(text: str, offsets: set[int]) -> dict[int, int]:
    """The index into `text` of each of these offsets into its UTF-8."""
    # The library read a pair of surrogates as four bytes, and a lone one as three.
    data = SURROGATE_PAIR.sub("éé", text).encode(errors="surrogatepass")
    indexes, last = {0: 0}, 0
    for offset in sorted(offsets):
        indexes[offset] = indexes[last] + len(data[last:offset].decode(errors="surrogatepass"))
        last = offset
    return indexes


def _head(text: str) -> str:
    shown = text.lstrip("\r\n")[:EXCERPT].partition("\n")[0].rstrip()
    return shown + "…" if len(shown.strip()) < len(text.strip()) else shown
