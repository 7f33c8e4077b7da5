"""Checks that the official Python clients accept what `unthink --stream --clean` writes.

    python3 scripts/check_clients.py target/debug/unthink

Each provider's stream goes through the binary in every mode, and a mock server on the loopback address
sends the result to that provider's client. The client must assemble the right message, and the message
must be valid by the client's own types.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from typing import Any

import anthropic
import ollama
import openai
import pydantic
from google import genai
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent

Json = dict[str, Any]
ARGUMENTS = {"port": "Leith"}
OUTPUT_TOKENS = 9


@dataclass(frozen=True)
class Message:
    reasoning: str
    content: str
    arguments: object
    output_tokens: int | None


@dataclass(frozen=True)
class Reply:
    """What the server sends, and the reasoning and the answer that are in it."""

    name: str
    text: list[str]
    reasoning: str
    answer: str
    apart: list[str] = field(default_factory=list)
    calls_tool: bool = False
    is_cut_off: bool = False

    def reason(self, natural: str, cut_off: str, tool: str) -> str:
        return tool if self.calls_tool else cut_off if self.is_cut_off else natural


THOUGHT, ANSWER = "Check the tide tables. 🌊", "High at six."
APART = ["Check the ", "tide tables. 🌊"]
LEAK = ["<thi", "nk>\nCheck the ", "tide tables. 🌊\n</th", "ink>\n\nHigh ", "at six."]
REPLIES = [
    Reply("leaked", LEAK, THOUGHT, ANSWER),
    Reply("leaked in one delta", ["".join(LEAK)], THOUGHT, ANSWER),
    Reply("leaked before a call", LEAK, THOUGHT, ANSWER, calls_tool=True),
    Reply("only reasoning", ["<think>", *APART, "</think>\n"], THOUGHT, "", calls_tool=True),
    Reply("cut off by a call", ["<think>", *APART], THOUGHT, "", calls_tool=True),
    Reply("cut off by the limit", ["<think>", *APART], THOUGHT, "", is_cut_off=True),
    Reply("unclosed", ["<think>", "It could ", "be"], "It could be", ""),
    Reply("plain", ["Here", " is the tide."], "", "Here is the tide."),
    Reply("apart", [ANSWER], THOUGHT, ANSWER, APART),
    Reply("apart before a call", [], THOUGHT, "", APART, calls_tool=True),
    Reply("apart and leaked", LEAK, THOUGHT, ANSWER, APART),
    Reply("apart with a stray closer", ["</think>", "\n\n", ANSWER], THOUGHT, ANSWER, APART),
]
MODES = ["--clean", "--clean --eager", "--clean=drop", "--clean=inline"]


def expected(reply: Reply, mode: str) -> Message:
    reasoning, content = reply.reasoning, reply.answer
    if mode == "--clean=inline" and reasoning:
        content = f"<think>\n{reasoning}\n</think>\n\n{content}"
    if mode.startswith("--clean="):
        reasoning = ""
    return Message(reasoning, content, ARGUMENTS if reply.calls_tool else None, OUTPUT_TOKENS)


def sse(events: list[Json], name_key: str | None = None) -> str:
    names = [f"event: {event[name_key]}\n" if name_key else "" for event in events]
    return "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))


def chat_stream(reply: Reply) -> str:
    def chunk(delta: Json, finish: str | None = None, **rest: object) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice], **rest}

    function = {"name": "tide", "arguments": json.dumps(ARGUMENTS)}
    deltas: list[Json] = [{"reasoning_content": text} for text in reply.apart]
    deltas += [{"content": text} for text in reply.text]
    if reply.calls_tool:
        deltas.append({"tool_calls": [{"index": 0, "id": "t1", "type": "function", "function": function}]})
    deltas[0]["role"] = "assistant"
    usage = {"prompt_tokens": 1, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 10}
    last = chunk({}, reply.reason("stop", "length", "tool_calls"), usage=usage)
    return sse([*map(chunk, deltas), last]) + "data: [DONE]\n\n"


def chat_client(url: str) -> Message:
    client = openai.OpenAI(base_url=url, api_key="unused", max_retries=0)
    with client.chat.completions.stream(model="m", messages=[]) as stream:
        for event in stream:
            if event.type == "chunk":
                ChatCompletionChunk.model_validate(event.chunk.to_dict())
        # `get_final_completion` refuses any reply that reached the token limit.
        completion = ChatCompletion.model_validate(stream.current_completion_snapshot.to_dict())
    message = completion.choices[0].message
    calls = [json.loads(call.function.arguments) for call in message.tool_calls or [] if call.type == "function"]
    tokens = completion.usage.completion_tokens if completion.usage else None
    return Message(getattr(message, "reasoning_content", ""), message.content or "", only(calls), tokens)


def responses_stream(reply: Reply) -> str:
    events: list[Json] = []
    output: list[Json] = []

    def send(kind: str, **body: object) -> None:
        events.append({"type": f"response.{kind}", "sequence_number": len(events), **body})

    def add_item(item: Json, part: Json, deltas: list[str], **more: object) -> None:
        place = {"item_id": item["id"], "output_index": len(output), "content_index": 0}
        whole = {**part, "text": "".join(deltas)}
        send("output_item.added", output_index=len(output), item={**item, "content": []})
        send("content_part.added", **place, part={**part, "text": ""})
        for delta in deltas:
            send(f"{part['type']}.delta", **place, delta=delta, **more)
        send(f"{part['type']}.done", **place, text=whole["text"], **more)
        send("content_part.done", **place, part=whole)
        output.append({**item, "content": [whole]})
        send("output_item.done", output_index=len(output) - 1, item=output[-1])

    response = {"id": "r1", "object": "response", "created_at": 1, "model": "m", "output": []}
    response |= {"parallel_tool_calls": False, "tool_choice": "auto", "tools": []}
    send("created", response=response)
    if reply.apart:
        add_item({"type": "reasoning", "id": "rs_1", "summary": []}, {"type": "reasoning_text"}, reply.apart)
    if reply.text:
        message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
        add_item(message, {"type": "output_text", "annotations": []}, reply.text, logprobs=[])
    if reply.calls_tool:
        call = {"type": "function_call", "id": "fc_1", "call_id": "t1", "name": "tide", "arguments": ""}
        send("output_item.added", output_index=len(output), item=call)
        send("function_call_arguments.delta", item_id="fc_1", output_index=len(output), delta=json.dumps(ARGUMENTS))
        output.append({**call, "arguments": json.dumps(ARGUMENTS)})
        send("output_item.done", output_index=len(output) - 1, item=output[-1])
    usage: Json = {"input_tokens": 1, "output_tokens": OUTPUT_TOKENS, "total_tokens": 10}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    status = reply.reason("completed", "incomplete", "completed")
    send(status, response={**response, "status": status, "output": output, "usage": usage})
    return sse(events, "type")


RESPONSE_EVENT: pydantic.TypeAdapter[ResponseStreamEvent] = pydantic.TypeAdapter(ResponseStreamEvent)


def responses_client(url: str) -> Message:
    client = openai.OpenAI(base_url=url, api_key="unused", max_retries=0)
    for number, raw in enumerate(client.responses.create(model="m", input="", stream=True)):
        require(RESPONSE_EVENT.validate_python(raw.to_dict()).sequence_number == number, "a gap in the sequence")
    with client.responses.stream(model="m", input="") as stream:
        events = list(stream)
    [last] = [e.response for e in events if e.type == "response.completed" or e.type == "response.incomplete"]
    response = Response.model_validate(last.to_dict(warnings=False))
    streamed = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    require(streamed == response.output_text, "the deltas and the final response differ")
    return Message(
        "".join(part.text for item in response.output if item.type == "reasoning" for part in item.content or []),
        response.output_text,
        only([json.loads(item.arguments) for item in response.output if item.type == "function_call"]),
        response.usage.output_tokens if response.usage else None,
    )


def anthropic_stream(reply: Reply) -> str:
    thinking = [{"type": "thinking_delta", "thinking": text} for text in reply.apart]
    arguments = [{"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)}] * reply.calls_tool
    blocks: list[tuple[Json, list[Json]]] = [
        ({"type": "thinking", "thinking": "", "signature": ""}, thinking),
        ({"type": "text", "text": ""}, [{"type": "text_delta", "text": text} for text in reply.text]),
        ({"type": "tool_use", "id": "t1", "name": "tide", "input": {}}, arguments),
    ]
    usage = {"input_tokens": 1, "output_tokens": 0}
    message = {"id": "m1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    events: list[Json] = [{"type": "message_start", "message": message}]
    for index, (start, deltas) in enumerate(block for block in blocks if block[1]):
        events += [{"type": "content_block_start", "index": index, "content_block": start}, {"type": "ping"}]
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    end = {"stop_reason": reply.reason("end_turn", "max_tokens", "tool_use")}
    events.append({"type": "message_delta", "delta": end, "usage": {"output_tokens": OUTPUT_TOKENS}})
    return sse([*events, {"type": "message_stop"}], "type")


def anthropic_client(url: str) -> Message:
    client = anthropic.Anthropic(base_url=url, api_key="unused", max_retries=0)
    with client.messages.stream(model="m", max_tokens=9, messages=[]) as stream:
        message = anthropic.types.Message.model_validate(stream.get_final_message().to_dict(warnings=False))
    thoughts = [block for block in message.content if block.type == "thinking"]
    texts = [block.text for block in message.content if block.type == "text"]
    require(not any(block.signature for block in thoughts), "a signature was made up")
    require(all(texts), "a text block is empty")
    calls = [block.input for block in message.content if block.type == "tool_use"]
    reasoning = "".join(block.thinking for block in thoughts)
    return Message(reasoning, "".join(texts), only(calls), message.usage.output_tokens)


def ollama_stream(reply: Reply) -> str:
    def line(members: Json, **rest: object) -> str:
        message = {"role": "assistant", "content": "", **members}
        return json.dumps({"model": "m", "message": message, "done": False, **rest}) + "\n"

    deltas: list[Json] = [{"thinking": text} for text in reply.apart]
    deltas += [{"content": text} for text in reply.text]
    deltas += [{"tool_calls": [{"function": {"name": "tide", "arguments": ARGUMENTS}}]}] * reply.calls_tool
    last = line({}, done=True, done_reason=reply.reason("stop", "length", "stop"), eval_count=OUTPUT_TOKENS)
    return "".join(map(line, deltas)) + last


def ollama_client(url: str) -> Message:
    # The client validates each line as it reads it.
    chunks = list(ollama.Client(host=url).chat(model="m", messages=[], stream=True))
    return Message(
        "".join(chunk.message.thinking or "" for chunk in chunks),
        "".join(chunk.message.content or "" for chunk in chunks),
        only([call.function.arguments for chunk in chunks for call in chunk.message.tool_calls or []]),
        chunks[-1].eval_count,
    )


def gemini_stream(reply: Reply) -> str:
    parts: list[Json] = [{"text": text, "thought": True} for text in reply.apart]
    parts += [{"text": text} for text in reply.text]
    parts += [{"functionCall": {"name": "tide", "args": ARGUMENTS}, "thoughtSignature": "c2ln"}] * reply.calls_tool
    chunks: list[Json] = [
        {"candidates": [{"content": {"parts": [part], "role": "model"}, "index": 0}], "modelVersion": "m"}
        for part in parts
    ]
    chunks[-1]["candidates"][0]["finishReason"] = reply.reason("STOP", "MAX_TOKENS", "STOP")
    chunks[-1]["usageMetadata"] = {"candidatesTokenCount": OUTPUT_TOKENS}
    return sse(chunks)


def gemini_client(url: str) -> Message:
    # The client validates each chunk as it reads it.
    with genai.Client(api_key="unused", vertexai=False, http_options={"base_url": url}) as client:
        chunks = list(client.models.generate_content_stream(model="m", contents="When is the tide?"))
    contents = [candidate.content for chunk in chunks for candidate in chunk.candidates or [] if candidate.content]
    parts = [part for content in contents for part in content.parts or []]
    require(all(content.parts for content in contents) and all(part.text != "" for part in parts), "an empty part")
    require(all(part.thought_signature for part in parts if part.function_call), "a signature was lost")
    return Message(
        "".join(part.text or "" for part in parts if part.thought),
        "".join(part.text or "" for part in parts if not part.thought),
        only([part.function_call.args for part in parts if part.function_call]),
        chunks[-1].usage_metadata.candidates_token_count if chunks[-1].usage_metadata else None,
    )


def interactions_stream(reply: Reply) -> str:
    thoughts = [{"type": "thought_summary", "content": {"type": "text", "text": text}} for text in reply.apart]
    arguments = [{"type": "arguments_delta", "arguments": json.dumps(ARGUMENTS)}] * reply.calls_tool
    steps: list[tuple[Json, list[Any]]] = [
        ({"type": "thought"}, thoughts),
        ({"type": "model_output"}, [{"type": "text", "text": text} for text in reply.text]),
        ({"type": "function_call", "id": "t1", "name": "tide", "arguments": {}}, arguments),
    ]
    events: list[Json] = [{"event_type": "interaction.created", "interaction": {"id": "i1", "status": "in_progress"}}]
    for index, (start, deltas) in enumerate(step for step in steps if step[1]):
        events.append({"event_type": "step.start", "index": index, "step": start})
        events += [{"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"event_type": "step.stop", "index": index})
    status = reply.reason("completed", "incomplete", "requires_action")
    end = {"id": "i1", "status": status, "usage": {"total_output_tokens": OUTPUT_TOKENS}}
    return sse([*events, {"event_type": "interaction.completed", "interaction": end}], "event_type")


def interactions_client(url: str) -> Message:
    with genai.Client(api_key="unused", vertexai=False, http_options={"base_url": url}) as client:
        events: list[Any] = list(client.interactions.create(model="m", input="When is the tide?", stream=True))
    # What the client cannot validate becomes an event or a step of an unknown type.
    steps = {event.index: event.step.type for event in events if event.event_type == "step.start"}
    require(list(steps) == list(range(len(steps))), "the steps are not numbered in order")
    deltas = [(steps[event.index], event.delta) for event in events if event.event_type == "step.delta"]
    return Message(
        "".join(delta.content.text for step, delta in deltas if step == "thought"),
        "".join(delta.text for step, delta in deltas if step == "model_output"),
        only([json.loads(delta.arguments) for step, delta in deltas if step == "function_call"]),
        events[-1].interaction.usage.total_output_tokens,
    )


PROVIDERS: list[tuple[str, str, Callable[[Reply], str], Callable[[str], Message]]] = [
    ("openai chat", "text/event-stream", chat_stream, chat_client),
    ("openai responses", "text/event-stream", responses_stream, responses_client),
    ("anthropic", "text/event-stream", anthropic_stream, anthropic_client),
    ("ollama", "application/x-ndjson", ollama_stream, ollama_client),
    ("google-genai", "text/event-stream", gemini_stream, gemini_client),
    ("google-genai interactions", "text/event-stream", interactions_stream, interactions_client),
]


def require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def only(calls: list[Any]) -> object:
    require(len(calls) <= 1, "a tool call was repeated")
    return calls[0] if calls else None


@contextmanager
def serving(respond: Callable[[bytes], tuple[int, str, bytes]]) -> Iterator[str]:
    """Answers each request's body with a status, a content type and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            status, content_type, body = respond(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def always(content_type: str, body: bytes) -> Callable[[bytes], tuple[int, str, bytes]]:
    return lambda _: (200, content_type, body)


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    passed = failed = 0
    for (provider, content_type, stream, client), reply, mode in product(PROVIDERS, REPLIES, MODES):
        # Eager reasoning has been sent by the time that its block turns out to have no closer.
        if reply.name == "unclosed" and "--eager" in mode:
            continue
        command = [sys.argv[1], "--stream", *mode.split()]
        cleaned = subprocess.run(command, input=stream(reply).encode(), capture_output=True, check=True)
        got: Message | ValueError
        with serving(always(content_type, cleaned.stdout)) as url:
            try:
                got = client(url)
            except ValueError as error:
                got = error
        if got == expected(reply, mode):
            passed += 1
        else:
            print(f"{provider}, {reply.name}, {mode}: want {expected(reply, mode)}, got {got}")
            failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
