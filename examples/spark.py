"""Cleans a JSONL data set under Spark.

    python3 examples/spark.py INPUT OUTPUT_DIRECTORY

`unthink` must be on every executor's PATH. Run with `spark-submit` for a cluster; alone it runs locally.
"""

import sys

from pyspark.sql import SparkSession

# One line goes out for each line that goes in. With checkCode, a broken record fails the job.
CLEAN = "unthink --clean --from jsonl --jobs 1 --quiet"


def main() -> None:
    source, target = sys.argv[1:]
    spark = SparkSession.builder.appName("unthink").getOrCreate()
    spark.sparkContext.textFile(source).pipe(CLEAN, checkCode=True).saveAsTextFile(target)
    spark.stop()


if __name__ == "__main__":
    main()
