"""Compares unthink with the usual regex on tagged replies, in one run.

    python bindings/python/benches/against_regex.py [REPLIES.jsonl | FOLDER]...

Each line has a tagged `text`, or a `reasoning` and a `content` to put tags around. Other lines are passed over.
With no argument it uses the project's own few replies.
"""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import unthink

BLOCK = re.compile(r"<think>.*?</think>", re.DOTALL)
ROUNDS = 9
LEAST_BYTES = 20_000_000

PROGRAMS: dict[str, Callable[[list[str]], object]] = {
    're.sub("", text).strip()': lambda texts: [BLOCK.sub("", text).strip() for text in texts],
    "unthink.split(text).content": lambda texts: [unthink.split(text).content for text in texts],
    "unthink.split_many(texts), each .content": lambda texts: [
        result and result.content for result in unthink.split_many(texts)
    ],
}


def tagged_replies(paths: list[Path]) -> Iterator[str]:
    for file in (file for path in paths for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])):
        for row in map(json.loads, filter(bytes.strip, file.read_bytes().splitlines())):
            if row.get("reasoning") and "content" in row:
                yield f"<think>\n{row['reasoning']}\n</think>\n\n{row['content']}"
            elif BLOCK.match(row.get("text") or ""):
                yield row["text"]


def main() -> None:
    paths = [Path(name) for name in sys.argv[1:]] or [Path(__file__).parents[3] / "fixtures/replies.jsonl"]
    replies = [text.encode(errors="replace") for text in tagged_replies(paths)]
    size = sum(map(len, replies)) or sys.exit("found no tagged replies")
    copies = -(-LEAST_BYTES // size)

    best = dict.fromkeys(PROGRAMS, float("inf"))
    for _ in range(ROUNDS):
        for name, program in PROGRAMS.items():
            # New strings each time, so that nothing that Python keeps with a string helps a later round.
            texts = [reply.decode() for reply in replies * copies]
            start = time.perf_counter()
            program(texts)
            best[name] = min(best[name], time.perf_counter() - start)

    print(f"{len(replies)} replies of {size // len(replies)} bytes on average; the best of {ROUNDS} rounds\n")
    print("| Call | MB/s | Times the regex |\n|---|---|---|")
    regex = next(iter(best.values()))
    for name, seconds in best.items():
        print(f"| `{name}` | {size * copies / seconds / 1e6:.0f} | {regex / seconds:.2f} |")


if __name__ == "__main__":
    main()
