"""Times the cleaning of a Parquet file against Polars and DuckDB with a regex, and measures peak memory.

It is started by benches/tables/run. Each program is a process of its own, and has the same number of threads.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MB = 1_000_000
ROUNDS = 2
GROUP_ROWS = 2_000
BLOCK = r"(?s)^\s*<think>\s*(.*?)\s*</think>\s*"


@dataclass(order=True)
class Cost:
    seconds: float
    peak_mb: float


def generated() -> list[str]:
    """Replies of about 6 KB, in words as uneven as a language's, so that they compress as prose does."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlcumwfgypb", k=chance.randint(2, 9))) for _ in range(5_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def prose(sentences: int) -> str:
        lines = (" ".join(chance.choices(words, cum_weights=weights, k=14)).capitalize() for _ in range(sentences))
        return "".join(line + chance.choice([". ", ". ", ', "so". ', ".\n\n"]) for line in lines).strip()

    return [f"<think>\n{prose(chance.randint(10, 80))}\n</think>\n\n{prose(20)}" for _ in range(GROUP_ROWS * 2)]


def write(path: str, size: str, shape: str, replies: str) -> None:
    """Writes row groups until the file has `size` bytes."""
    import pyarrow as pa  # type: ignore[import-untyped]
    import pyarrow.parquet as pq  # type: ignore[import-untyped]

    lines = Path(replies).read_text().splitlines() if replies else []
    texts = itertools.cycle([json.loads(line)["text"] for line in lines] or generated())

    def groups() -> Iterator[pa.Table]:
        for start in itertools.count(0, GROUP_ROWS):
            ids = list(range(start, start + GROUP_ROWS))
            # A number makes each reply differ, so that none is stored once for many rows.
            pairs = [(f"What is {number} squared?", f"{next(texts)} {number}") for number in ids]
            if shape == "flat":
                yield pa.table({"id": ids, "prompt": [p for p, _ in pairs], "response": [r for _, r in pairs]})
            else:
                turns = [[{"role": "user", "content": p}, {"role": "assistant", "content": r}] for p, r in pairs]
                yield pa.table({"id": ids, "messages": turns})

    with pq.ParquetWriter(path, next(groups()).schema, compression="snappy") as writer:
        for group in groups():
            writer.write_table(group)
            if os.path.getsize(path) >= int(size):
                break


def with_polars(source: str, target: str, shape: str, _threads: str) -> None:
    import polars as pl

    if shape == "flat":
        text = pl.col("response")
        columns = [text.str.replace(BLOCK, ""), text.str.extract(BLOCK).alias("reasoning")]
    else:
        text, is_reply = pl.field("content"), pl.field("role") == "assistant"
        content = pl.when(is_reply).then(text.str.replace(BLOCK, "")).otherwise(text).alias("content")
        reasoning = pl.when(is_reply).then(text.str.extract(BLOCK)).alias("reasoning_content")
        columns = [pl.col("messages").list.eval(pl.element().struct.with_fields(content, reasoning))]
    pl.scan_parquet(source).with_columns(columns).sink_parquet(target, compression="snappy", row_group_size=GROUP_ROWS)


def with_duckdb(source: str, target: str, shape: str, threads: str) -> None:
    import duckdb

    def sides(text: str) -> tuple[str, str]:
        return f"regexp_replace({text}, '{BLOCK}', '')", f"regexp_extract({text}, '{BLOCK}', 1)"

    if shape == "flat":
        content, reasoning = sides("response")
        columns = f"* replace ({content} as response), {reasoning} as reasoning"
    else:
        content, reasoning = sides("m.content")
        turn = (
            f"{{'role': m.role, 'content': if(m.role = 'assistant', {content}, m.content), "
            f"'reasoning_content': if(m.role = 'assistant', {reasoning}, null)}}"
        )
        columns = f"* replace (list_transform(messages, lambda m: {turn}) as messages)"
    duckdb.connect(config={"threads": threads}).execute(
        f"copy (select {columns} from read_parquet($source)) to $target "
        f"(format parquet, compression snappy, row_group_size {GROUP_ROWS})",
        {"source": source, "target": target},
    )


def characters(path: str, shape: str) -> None:
    """Prints how much reasoning a result has, which shows that all did the same job."""
    import duckdb

    column = "reasoning" if shape == "flat" else "messages[2].reasoning_content"
    print(duckdb.execute(f"select sum(length({column})) from read_parquet(?)", [path]).fetchall()[0][0])


def step(*words: object) -> list[str]:
    """A function of this file, in a process of its own: a child's peak memory counts its parent's."""
    return [sys.executable, __file__, "--step", *map(str, words)]


def measure(command: list[str], threads: int) -> Cost:
    os.sync()
    started = time.perf_counter()
    process = subprocess.Popen(command, env={**os.environ, "POLARS_MAX_THREADS": str(threads)})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MB)


def compare(binary: str, folder: Path, shape: str, size: int, threads: int, replies: str) -> None:
    large, small, target = (folder / f"{name}.parquet" for name in ("large", "small", "cleaned"))
    for path, wanted in (large, size), (small, size // 10):
        subprocess.run(step("write", path, wanted, shape, replies), check=True)
    clean = [binary, "--clean", "--quiet", f"--jobs={threads}", "--output", str(target)]
    programs = {
        "unthink": [*clean, str(large)],
        "Polars": step("with_polars", large, target, shape, threads),
        "DuckDB": step("with_duckdb", large, target, shape, threads),
    }

    def best(command: list[str]) -> Cost:
        costs = []
        for _ in range(ROUNDS):
            target.unlink(missing_ok=True)
            costs.append(measure(command, threads))
        return min(costs)

    print(f"\n{shape}: {large.stat().st_size / MB:.0f} MB of Parquet, {threads} threads\n")
    print("| Program | Seconds | Times unthink's | Peak MB | Characters of reasoning |\n|---|---|---|---|---|")
    costs = {}
    for name, command in programs.items():
        costs[name] = cost = best(command)
        moved = subprocess.check_output(step("characters", target, shape), text=True).strip()
        ratio = cost.seconds / costs["unthink"].seconds
        print(f"| {name} | {cost.seconds:.1f} | {ratio:.1f} | {cost.peak_mb:.0f} | {moved} |", flush=True)
    tenth, whole = best([*clean, str(small)]).peak_mb, costs["unthink"].peak_mb
    print(f"\nunthink's peak: {tenth:.0f} MB at a tenth of the rows, {whole:.0f} MB at all, {whole / tenth:.2f} times")


def main() -> None:
    if sys.argv[1:2] == ["--step"]:
        globals()[sys.argv[2]](*sys.argv[3:])
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--megabytes", type=int, default=1000, help="the size of the file, compressed")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--shape", choices=["flat", "messages"], action="append", help="both by default")
    parser.add_argument("--replies", default="", help='your own {"text": ...} lines, in place of generated ones')
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=Path(args.binary).parent) as folder:
        for shape in args.shape or ["flat", "messages"]:
            compare(args.binary, Path(folder), shape, args.megabytes * MB, args.threads, args.replies)


if __name__ == "__main__":
    main()
