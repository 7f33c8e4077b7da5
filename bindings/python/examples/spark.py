"""Cleans one column of a Parquet data set under Spark: texts, or lists of messages.

    python spark.py INPUT COLUMN OUTPUT_DIRECTORY

Reasoning goes to the column COLUMN_reasoning, or to `reasoning_content` in each message. Only what may change is made
into Python objects. Alone it runs locally; on a cluster, use `spark-submit` and install unthink on every executor.
"""

import json
import sys
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.types import ArrayType, StructType

import unthink

KEY = "reasoning_content"


def replace(batch: pa.RecordBatch, name: str, values: list[object]) -> pa.RecordBatch:
    field = batch.schema.field(name)
    return batch.set_column(batch.schema.get_field_index(name), field, pa.array(values, field.type))


def clean_texts(frame: DataFrame, column: str, splitter: unthink.Splitter) -> DataFrame:
    key = f"{column}_reasoning"
    if key not in frame.columns:
        frame = frame.withColumn(key, functions.lit(None).cast("string"))

    def clean(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            rows = batch.select([column, key]).to_pylist()
            rows = splitter.clean(rows, field=json.dumps(column), reasoning_key=key)
            for name in (column, key):
                batch = replace(batch, name, [row.get(name) for row in rows])
            yield batch

    return frame.mapInArrow(clean, frame.schema)


def clean_messages(frame: DataFrame, column: str, turn: StructType, splitter: unthink.Splitter) -> DataFrame:
    if KEY not in turn.names:
        empty = functions.lit(None).cast("string")
        frame = frame.withColumn(column, functions.transform(column, lambda each: each.withField(KEY, empty)))

    def clean(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            conversations = batch.column(column).to_pylist()
            yield replace(batch, column, [splitter.clean(turns, reasoning_key=KEY) for turns in conversations])

    return frame.mapInArrow(clean, frame.schema)


def main() -> None:
    source, column, target = sys.argv[1:]
    spark = SparkSession.builder.appName("unthink").getOrCreate()
    frame, splitter = spark.read.parquet(source), unthink.Splitter()
    match frame.schema[column].dataType:
        case ArrayType(elementType=StructType() as turn):
            cleaned = clean_messages(frame, column, turn, splitter)
        case _:
            cleaned = clean_texts(frame, column, splitter)
    cleaned.write.parquet(target)
    spark.stop()


if __name__ == "__main__":
    main()
