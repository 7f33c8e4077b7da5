"""Cleans the conversations of a data set with Hugging Face's `datasets`, in several processes.

python datasets_map.py INPUT.parquet OUTPUT.parquet
"""

import sys
from typing import Any

from datasets import Dataset, List, Value

import unthink

KEY = "reasoning_content"


def clean_turns(messages: Any, splitter: unthink.Splitter) -> dict[str, Any]:
    return {"messages": splitter.clean(messages, reasoning_key=KEY)}


def main() -> None:
    source, target = sys.argv[1:]
    dataset = Dataset.from_parquet(source)
    # The new key is declared, since the first rows may have no reasoning from which to infer it.
    features = dataset.features.copy()
    features["messages"] = List({**features["messages"].feature, KEY: Value("string")})
    cleaned = dataset.map(
        clean_turns,
        input_columns="messages",
        fn_kwargs={"splitter": unthink.Splitter()},
        features=features,
        num_proc=2,
    )
    cleaned.to_parquet(target)


if __name__ == "__main__":
    main()
