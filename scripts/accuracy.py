"""Measures unthink, and the usual regex, on sources that its model was not trained on.

    python3 scripts/accuracy.py target/release/unthink reasoned.jsonl plain.jsonl

The first file has `reasoning`, `content` and `source` on each line; the second has `text` and `source`.
Sources are dealt into folds. For each fold a model is trained on the others with --learn, and the
fold's messages are damaged in each way and split with it.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

FOLDS = 5
BLOCK = re.compile(r"<think>.*?</think>", re.DOTALL)
DAMAGE = {
    "closed": "<think>\n{}\n</think>\n\n{}",
    "no_opener": "{}\n</think>\n\n{}",
    "cut_closer": "<think>\n{}\n</thin\n\n{}",
    "no_closer": "<think>\n{}\n\n{}",
    "glued": "<think>\n{}{}",
    "no_tags": "{}\n\n{}",
}

Row = dict[str, str]


class Case(NamedTuple):
    kind: str
    text: str
    answer: str


def read(path: str) -> list[Row]:
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def source(row: Row) -> str:
    return row["source"].split(":")[0]


def deal(reasoned: list[Row], plain: list[Row]) -> dict[str, int]:
    """Gives each source a fold: the largest first, each to the fold that has least of its kind."""
    fold_of: dict[str, int] = {}
    for rows in (reasoned, plain):
        counts = Counter(map(source, rows))
        sizes = [sum(counts[name] for name in fold_of if fold_of[name] == fold) for fold in range(FOLDS)]
        for name, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
            if name not in fold_of:
                fold_of[name] = sizes.index(min(sizes))
                sizes[fold_of[name]] += count
    return fold_of


def cases(row: Row) -> list[Case]:
    if "text" in row:
        return [Case("plain", row["text"], row["text"])]
    reasoning, content = row["reasoning"], row["content"]
    return [
        *(Case(kind, form.format(reasoning, content), content) for kind, form in DAMAGE.items()),
        Case("truncated", "<think>\n" + reasoning[: len(reasoning) * 7 // 10], ""),
        Case("answer_only", content, content),
    ]


def run(command: list[str], records: list[Row]) -> list[Row]:
    lines = "".join(json.dumps(record) + "\n" for record in records)
    done = subprocess.run([*command, "--from", "jsonl"], input=lines.encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    binary, reasoned, plain = sys.argv[1], read(sys.argv[2]), read(sys.argv[3])
    fold_of = deal(reasoned, plain)
    totals: Counter[str] = Counter()
    outcomes: Counter[tuple[str, str, str]] = Counter()

    with tempfile.TemporaryDirectory() as directory:
        model = str(Path(directory) / "fold.model")
        for fold in range(FOLDS):
            run([binary, "--learn", "-q", "-o", model], [r for r in reasoned + plain if fold_of[source(r)] != fold])
            held = [case for row in reasoned + plain if fold_of[source(row)] == fold for case in cases(row)]
            results = run([binary, "--model", model], [{"text": case.text} for case in held])
            for case, result in zip(held, results, strict=True):
                totals[case.kind] += 1
                for tool, content in (("unthink", result["content"]), ("regex", BLOCK.sub("", case.text))):
                    outcomes[case.kind, tool, "right"] += content.strip() == case.answer.strip()
                    outcomes[case.kind, tool, "lost"] += case.answer.strip() not in content

    print("| Input | Messages | Right, % | Lost, % | Regex right, % | Regex lost, % |\n" + "|---" * 6 + "|")
    for kind, total in totals.items():
        shares = (outcomes[kind, tool, how] / total for tool in ("unthink", "regex") for how in ("right", "lost"))
        print(f"| `{kind}` | {total} | " + " | ".join(f"{100 * share:.2f}" for share in shares) + " |")


if __name__ == "__main__":
    main()
