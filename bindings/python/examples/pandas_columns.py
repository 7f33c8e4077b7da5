"""Adds the two sides of each reply to a data frame, with how sure the split is.

python pandas_columns.py INPUT.parquet COLUMN OUTPUT.parquet
"""

import sys

import pandas as pd

import unthink


def main() -> None:
    source, column, target = sys.argv[1:]
    frame = pd.read_parquet(source)
    results = unthink.split_many(frame[column])
    for key in ("reasoning", "content", "confidence"):
        frame.insert(len(frame.columns), f"{column}_{key}", [result and getattr(result, key) for result in results])
    frame.to_parquet(target)


if __name__ == "__main__":
    main()
