"""The library reads a pair of surrogates as one character, but in a str it takes two indexes."""

import re
from bisect import bisect_left
from typing import Any

PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")


def count_pairs_twice(explanation: dict[str, Any], text: str) -> None:
    """Makes the offsets and columns of an explanation indexes into `text`."""
    pairs = [pair.start() - earlier for earlier, pair in enumerate(PAIR.finditer(text))]
    notes = [note for step in explanation["steps"] for note in step["notes"]]
    for each in explanation["markers"] + notes + explanation["spans"] if pairs else []:
        if "span" in each:
            each["span"] = start, _ = [offset + bisect_left(pairs, offset) for offset in each["span"]]
        if "column" in each:
            each["column"] = start - text.rfind("\n", 0, start)
