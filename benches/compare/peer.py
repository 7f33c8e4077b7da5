"""The usual regex, as a filter from JSONL to JSONL."""

import json
import re
import sys

BLOCK = re.compile(r"<think>(.*?)</think>", re.DOTALL)


def split(text: str) -> dict[str, str]:
    reasoning = "\n\n".join(block.strip() for block in BLOCK.findall(text))
    return {"reasoning": reasoning, "content": BLOCK.sub("", text).strip()}


def main() -> None:
    path = next((arg for arg in sys.argv[1:] if arg.endswith(".jsonl")), None)
    with open(path or sys.stdin.fileno(), encoding="utf-8") as lines:
        for line in lines:
            print(json.dumps(split(json.loads(line)["text"]), ensure_ascii=False))


if __name__ == "__main__":
    main()
