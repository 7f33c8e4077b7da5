"""A reward function that grades the answer alone, so that a right guess in the reasoning earns nothing.

It takes a batch of completions, as texts or as lists of messages, and the data set's columns as keywords.
"""

import unthink

# The prompt ends with `<think>`, so a completion with no closer was cut off.
# The policy must earn its reward with a real closer, and not with a boundary that was guessed.
SPLITTER = unthink.Splitter(prefilled=True, unclosed="reasoning")


def reward(completions: list[str] | list[list[dict[str, str]]], solution: list[str], **_: object) -> list[float]:
    texts = [each if isinstance(each, str) else each[-1]["content"] for each in completions]
    return [
        float(result is not None and result.boundary == "closer" and result.content.strip() == wanted)
        for result, wanted in zip(SPLITTER.split_many(texts), solution, strict=True)
    ]
