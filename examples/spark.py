"""Cleans a JSONL data set under Spark.

    python3 examples/spark.py INPUT OUTPUT_DIRECTORY

`unthink` must be at the same place on every executor as here.
Run it with `spark-submit` for a cluster; alone it runs locally.
"""

import shlex
import shutil
import sys

from pyspark.sql import SparkSession

# One line goes out for each line that goes in. With checkCode, a broken record fails the job.
FLAGS = "--clean --from jsonl --jobs 1 --quiet"


def main() -> None:
    source, target = sys.argv[1:]
    # `pipe` gives the command an empty environment, so PATH would not find it.
    program = shutil.which("unthink") or sys.exit("unthink is not on PATH")
    command = f"{shlex.quote(program)} {FLAGS}"
    spark = SparkSession.builder.appName("unthink").getOrCreate()
    spark.sparkContext.textFile(source).pipe(command, checkCode=True).saveAsTextFile(target)
    spark.stop()


if __name__ == "__main__":
    main()
