"""Splits a text column of a Parquet file through DuckDB.

    python3 examples/parquet.py INPUT.parquet COLUMN OUTPUT.parquet

The output has the answer in COLUMN and a new column, `reasoning`. Only that one column goes through
JSON, so all others keep their types.
"""

import subprocess
import sys
import tempfile

import duckdb


def main() -> None:
    source, column, target = sys.argv[1:]
    name = '"' + column.replace('"', '""') + '"'
    rows = duckdb.read_parquet(source, file_row_number=True)
    with tempfile.TemporaryDirectory() as directory:
        texts = f"{directory}/texts.jsonl"
        duckdb.execute(f"COPY (SELECT file_row_number, {name} AS text FROM rows) TO ? (FORMAT json)", [texts])
        subprocess.run(["unthink", "--clean", "--in-place", "--field", "text", texts], check=True)

        columns = {"file_row_number": "BIGINT", "text": "VARCHAR", "reasoning": "VARCHAR"}
        cleaned = duckdb.read_json(texts, columns=columns, format="newline_delimited")
        joined = rows.set_alias("old").join(cleaned.set_alias("new"), "file_row_number").order("file_row_number")
        chosen = f"old.* EXCLUDE (file_row_number) REPLACE (new.text AS {name}), new.reasoning"
        joined.project(chosen).write_parquet(target)


if __name__ == "__main__":
    main()
