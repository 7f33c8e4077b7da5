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
    duckdb.read_parquet(source, file_row_number=True).create_view("original")
    with tempfile.TemporaryDirectory() as directory:
        texts = f"{directory}/texts.jsonl"
        duckdb.execute(f"COPY (SELECT file_row_number, {name} AS text FROM original) TO ? (FORMAT json)", [texts])
        subprocess.run(["unthink", "--clean", "--in-place", "--field", "text", texts], check=True)

        columns = {"file_row_number": "BIGINT", "text": "VARCHAR", "reasoning": "VARCHAR"}
        duckdb.read_json(texts, columns=columns, format="newline_delimited").create_view("cleaned")
        rows = f"""
            SELECT original.* EXCLUDE (file_row_number) REPLACE (cleaned.text AS {name}), cleaned.reasoning
            FROM original JOIN cleaned USING (file_row_number) ORDER BY original.file_row_number"""
        duckdb.execute(f"COPY ({rows}) TO ? (FORMAT parquet)", [target])


if __name__ == "__main__":
    main()
