"""Checks that the official Python clients can consume what `unthink --stream --clean` writes.

    python3 scripts/check_clients.py target/debug/unthink

A mock server on the loopback address sends each provider's stream, with leaked reasoning, through the
binary. The client must assemble the right message.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import anthropic
import ollama
import openai

Json = dict[str, Any]
ARGUMENTS = {"port": "Leith"}


@dataclass(frozen=True)
class Message:
    reasoning: str
    content: str
    arguments: object
    output_tokens: int | None


@dataclass(frozen=True)
class Case:
    name: str
    deltas: list[str]
    reasoning: str
    content: str
    mode: str = "--clean"


LEAK = ["<thi", "nk>\nCheck the ", "tide. 🌊\n</th", "ink>\n\nHigh ", "at six."]
CASES = [
    Case("leaked", LEAK, "Check the tide. 🌊", "High at six."),
    Case("dropped", LEAK, "", "High at six.", "--clean=drop"),
    Case("unclosed", ["<think>", "It could ", "be"], "", "It could be"),
    Case("only reasoning", ["<think>Call it.", "</think>\n"], "Call it.", ""),
    Case("plain", ["Here", " is the tide."], "", "Here is the tide."),
]


def chat_stream(deltas: list[str]) -> str:
    def chunk(delta: Json, finish: str | None = None, **rest: object) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        return f"data: {json.dumps({**head, 'choices': [choice], **rest})}\n\n"

    function = {"name": "tide", "arguments": json.dumps(ARGUMENTS)}
    call = {"index": 0, "id": "t1", "type": "function", "function": function}
    usage = {"prompt_tokens": 1, "completion_tokens": 9, "total_tokens": 10}
    events = [chunk({"role": "assistant", "content": ""}), *(chunk({"content": text}) for text in deltas)]
    events += [chunk({"tool_calls": [call]}), chunk({}, "tool_calls", usage=usage), "data: [DONE]\n\n"]
    return "".join(events)


def chat_client(url: str) -> Message:
    client = openai.OpenAI(base_url=url, api_key="unused", max_retries=0)
    with client.chat.completions.stream(model="m", messages=[]) as stream:
        completion = stream.get_final_completion()
    message = completion.choices[0].message
    [call] = message.tool_calls or []
    return Message(
        getattr(message, "reasoning_content", ""),
        message.content or "",
        json.loads(call.function.arguments),
        completion.usage.completion_tokens if completion.usage else None,
    )


def anthropic_stream(deltas: list[str]) -> str:
    def event(kind: str, **body: object) -> str:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **body})}\n\n"

    def block(index: int, start: Json, pieces: list[Json]) -> list[str]:
        return [
            event("content_block_start", index=index, content_block=start),
            event("ping"),
            *(event("content_block_delta", index=index, delta=piece) for piece in pieces),
            event("content_block_stop", index=index),
        ]

    usage = {"input_tokens": 1, "output_tokens": 0}
    message = {"id": "m1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    tool = {"type": "tool_use", "id": "t1", "name": "tide", "input": {}}
    events = [
        event("message_start", message=message),
        *block(0, {"type": "text", "text": ""}, [{"type": "text_delta", "text": text} for text in deltas]),
        *block(1, tool, [{"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)}]),
        event("message_delta", delta={"stop_reason": "tool_use"}, usage={"output_tokens": 9}),
        event("message_stop"),
    ]
    return "".join(events)


def anthropic_client(url: str) -> Message:
    client = anthropic.Anthropic(base_url=url, api_key="unused", max_retries=0)
    with client.messages.stream(model="m", max_tokens=9, messages=[]) as stream:
        message = stream.get_final_message()
    thoughts = [block for block in message.content if block.type == "thinking"]
    if any(block.signature for block in thoughts):
        sys.exit("a signature was made up")
    [call] = [block for block in message.content if block.type == "tool_use"]
    return Message(
        "".join(block.thinking for block in thoughts),
        "".join(block.text for block in message.content if block.type == "text"),
        call.input,
        message.usage.output_tokens,
    )


def ollama_stream(deltas: list[str]) -> str:
    def line(text: str, calls: list[Json] | None = None, **rest: object) -> str:
        message = {"role": "assistant", "content": text, **({"tool_calls": calls} if calls else {})}
        return json.dumps({"model": "m", "message": message, "done": False, **rest}) + "\n"

    call = {"function": {"name": "tide", "arguments": ARGUMENTS}}
    return "".join([*map(line, deltas), line("", [call]), line("", done=True, eval_count=9)])


def ollama_client(url: str) -> Message:
    chunks = list(ollama.Client(host=url).chat(model="m", messages=[], stream=True))
    [call] = [call for chunk in chunks for call in chunk.message.tool_calls or []]
    return Message(
        "".join(chunk.message.thinking or "" for chunk in chunks),
        "".join(chunk.message.content or "" for chunk in chunks),
        call.function.arguments,
        chunks[-1].eval_count,
    )


PROVIDERS: list[tuple[str, str, Callable[[list[str]], str], Callable[[str], Message]]] = [
    ("openai", "text/event-stream", chat_stream, chat_client),
    ("anthropic", "text/event-stream", anthropic_stream, anthropic_client),
    ("ollama", "application/x-ndjson", ollama_stream, ollama_client),
]


@contextmanager
def serving(body: bytes, content_type: str) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    failed = 0
    for provider, content_type, stream, client in PROVIDERS:
        for case in CASES:
            command = [sys.argv[1], "--stream", case.mode]
            cleaned = subprocess.run(command, input=stream(case.deltas).encode(), capture_output=True, check=True)
            with serving(cleaned.stdout, content_type) as url:
                got = client(url)
            want = Message(case.reasoning, case.content, ARGUMENTS, 9)
            if got != want:
                print(f"{provider}, {case.name}: want {want}, got {got}")
                failed += 1
    print(f"{len(PROVIDERS) * len(CASES) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
