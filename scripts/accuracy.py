"""Measures unthink on sources that were used neither to train its model nor to tune it.

    python3 scripts/accuracy.py target/release/unthink reasoned.jsonl plain.jsonl held-out.model

The first file has `reasoning`, `content`, `source`, `domain` and `reasoning_lang` on each line; the second has
`text`, `source`, `domain` and `lang`. Unless the model file exists, it is trained with --learn on all but the
test sources. The messages of those are then damaged in each way and split with it.
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

TEST_SOURCES = {
    "0xPlaygrounds/rig",
    "7MPra/ytdlpSpout",
    "JesseRWeigel/thinking-traces",
    "Mirascope/mirascope",
    "SmartFlowAI/EmoLLM",
    "Tencent/digitalhuman",
    "attogram/ai_test_zone",
    "bojieli/ai-agent-book",
    "cpldcpu/llmbenchmark",
    "esha0612/liars-bar-llm-amongus",
    "fit-alessandro-berti/llm-dreams-benchmark",
    "hpm27/agente-bsc-rag",
    "kristaller486/RuQualBench",
    "lmarena/arena-hard-auto",
    "openai/grade-school-math",
    "oshizo/japanese-llm-roleplay-benchmark",
    "pydantic/pydantic-ai",
    "teknium1/GPTeacher",
}
JOINED = {
    "no_closer": "<think>\n{}\n\n{}",
    "glued": "<think>\n{}{}",
    "spaced": "<think>\n{} {}",
    "no_tags": "{}\n\n{}",
}
# A group with fewer messages than this gets no row.
LEAST_MESSAGES = 30
PROBABILITY_BANDS = [(0.0, 0.8), (0.8, 0.9), (0.9, 0.95), (0.95, 0.99), (0.99, 1.0)]

Row = dict[str, str]


class Case(NamedTuple):
    damage: str
    text: str
    answer: str
    row: Row


class Outcome(NamedTuple):
    case: Case
    right: bool
    lost: bool
    probability: float | None


def read(path: str) -> list[Row]:
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def is_test(row: Row) -> bool:
    return row["source"].split(":")[0] in TEST_SOURCES


def cases(row: Row) -> list[Case]:
    if "text" in row:
        return [Case("plain", row["text"], row["text"], row)]
    reasoning, content = row["reasoning"], row["content"]
    return [
        *(Case(damage, form.format(reasoning, content), content, row) for damage, form in JOINED.items()),
        Case("truncated", "<think>\n" + reasoning[: len(reasoning) * 7 // 10], "", row),
        Case("unanswered", "<think>\n" + reasoning, "", row),
        Case("opener_only", "<think>\n" + content, content, row),
        Case("answer_only", content, content, row),
    ]


def run(command: list[str], records: Iterable[object]) -> list[dict[str, Any]]:
    lines = "".join(json.dumps(record) + "\n" for record in records)
    done = subprocess.run([*command, "--from", "jsonl"], input=lines.encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def measure(command: list[str], held: list[Case]) -> list[Outcome]:
    results = run(command, ({"text": case.text} for case in held))
    return [
        Outcome(
            case,
            right=result["content"].strip() == case.answer.strip(),
            lost=case.answer.strip() not in result["content"],
            probability=result.get("probability"),
        )
        for case, result in zip(held, results, strict=True)
    ]


def percent(flags: Iterable[bool]) -> float:
    listed = list(flags)
    return 100 * sum(listed) / max(len(listed), 1)


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(cells) + " |")
    print()


def score(outcomes: list[Outcome], damage: str) -> str:
    own = [outcome for outcome in outcomes if outcome.case.damage == damage]
    right, lost = percent(outcome.right for outcome in own), percent(outcome.lost for outcome in own)
    return f"{right:.1f} ({lost:.1f})" if damage in JOINED else f"{right:.1f}"


def print_groups(outcomes: list[Outcome], damages: list[str], *groupings: Callable[[Row], str]) -> None:
    groups: defaultdict[tuple[int, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        for order, group in enumerate(groupings):
            if outcome.case.damage in damages:
                groups[order, group(outcome.case.row)].append(outcome)
    rows = (
        [name, str(len(own) // len(damages)), *(score(own, damage) for damage in damages)]
        for (_, name), own in sorted(groups.items())
        if len(own) >= LEAST_MESSAGES * len(damages)
    )
    print_table(["", "Messages", *(f"`{damage}`" for damage in damages)], rows)


def kind(row: Row) -> str:
    domain = row["domain"]
    if domain.startswith("agent"):
        return "Agents"
    return "Role-play, chat, stories" if domain.startswith(("roleplay", "chat", "creative")) else "Assistants"


def language(row: Row) -> str:
    return f"`{row.get('reasoning_lang') or row['lang']}`"


def print_calibration(outcomes: list[Outcome]) -> None:
    guesses = [(o.probability, o.lost) for o in outcomes if o.probability is not None and o.case.damage in JOINED]
    rows = []
    for low, high in PROBABILITY_BANDS:
        band = [(given, lost) for given, lost in guesses if low < given <= high]
        mean = sum(given for given, _ in band) / max(len(band), 1)
        rows.append([f"{low} to {high}", str(len(band)), f"{mean:.3f}", f"{percent(not lost for _, lost in band):.1f}"])
    print_table(["`probability`", "Guesses", "Mean", "Lost nothing, %"], rows)


def stream(command: list[str], deltas: list[str]) -> list[str]:
    """The pieces of content that come out."""
    lines = "".join(json.dumps(delta) + "\n" for delta in deltas)
    done = subprocess.run([*command, "--stream", "-q"], input=lines.encode(), stdout=subprocess.PIPE, check=True)
    return [piece for line in done.stdout.splitlines() if (piece := json.loads(line)["content"])]


def print_prefill(command: list[str], rows: list[Row]) -> None:
    pairs = [(row["reasoning"], row["content"]) for row in rows if "reasoning" in row]
    plain = [row["text"] for row in rows if "text" in row]
    split = ("".join(stream(command, [r, "\n</think>\n\n", c])).strip() == c.strip() for r, c in pairs)
    # A text that flows is out before its last delta comes.
    held = (len(stream(command, [text, " The end."])) == 1 for text in plain)
    traces = measure(command, [Case("", r[: len(r) * 7 // 10], "", {}) for r, _ in pairs])
    answers = measure(command, [Case("", text, text, {}) for text in plain])
    shares = {
        "Streams with only a closer that are split": percent(split),
        "Plain streams that are held": percent(held),
        "Whole cut-off traces that are taken for reasoning": percent(outcome.right for outcome in traces),
        "Whole plain texts that are left alone": percent(outcome.right for outcome in answers),
    }
    print_table(["With `--prefilled=auto`", "%"], ([name, f"{share:.1f}"] for name, share in shares.items()))


def main() -> None:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    binary, rows, model = sys.argv[1], read(sys.argv[2]) + read(sys.argv[3]), sys.argv[4]
    if not Path(model).exists():
        run([binary, "--learn", "-q", "-o", model], (row for row in rows if not is_test(row)))
    outcomes = measure([binary, "--model", model], [case for row in rows if is_test(row) for case in cases(row)])

    damages = [*JOINED, "truncated", "unanswered", "opener_only", "answer_only"]
    print_groups(outcomes, damages, lambda _: "All", kind, language)
    print_groups(outcomes, ["plain"], lambda _: "All", kind, language)
    print_calibration(outcomes)
    print_prefill([binary, "--model", model, "--prefilled=auto"], [row for row in rows if is_test(row)])


if __name__ == "__main__":
    main()
