"""Sends damaged real replies through the proxy, whole and streamed, and compares the answers that a client gets.

    python3 scripts/through_proxy.py target/release/unthink reasoned.jsonl plain.jsonl held-out.model

The files are those of accuracy.py. With a model file only the test sources are sent, and with none, every source.
"""

import http.client
import json
import random
import subprocess
import sys
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from accuracy import Case, cases, is_test, percent, print_table, read


class Answers(NamedTuple):
    case: Case
    whole: str
    streamed: str


class Echo(BaseHTTPRequestHandler):
    """Replies with the request's `deltas`, and says that the model stopped of its own accord."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request["stream"]:
            choices: list[object] = [{"delta": {"content": delta}} for delta in request["deltas"]]
            choices.append({"delta": {}, "finish_reason": "stop"})
            body = "".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices)
        else:
            message = {"role": "assistant", "content": "".join(request["deltas"])}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request["stream"] else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def deltas(text: str, chance: random.Random) -> list[str]:
    pieces, start = [], 0
    while start < len(text):
        end = start + chance.randint(1, 40)
        pieces.append(text[start:end])
        start = end
    return pieces


def ask(proxy: http.client.HTTPConnection, case: Case, chance: random.Random) -> Answers:
    def send(stream: bool) -> bytes:
        request = {"model": case.damage, "stream": stream, "deltas": deltas(case.text, chance)}
        proxy.request("POST", "/v1/chat/completions", json.dumps(request).encode())
        return proxy.getresponse().read()

    events = [json.loads(line[5:]) for line in send(True).split(b"\n") if line.startswith(b"data:")]
    streamed = "".join(event["choices"][0]["delta"].get("content") or "" for event in events)
    return Answers(case, json.loads(send(False))["choices"][0]["message"]["content"] or "", streamed)


def all_cases(paths: list[str], only_test: bool) -> list[Case]:
    rows = [row for path in paths for row in read(path) if is_test(row) or not only_test]
    forms = {"closed": "<think>\n{}\n</think>\n\n{}", "no_opener": "{}\n</think>\n\n{}"}
    marked = [
        Case(damage, form.format(row["reasoning"], row["content"]), row["content"], row)
        for row in rows
        if "reasoning" in row
        for damage, form in forms.items()
    ]
    return marked + [case for row in rows for case in cases(row)]


def summary(damage: str, results: list[Answers]) -> list[str]:
    differing = sum(result.whole != result.streamed for result in results)
    inside = ((result.case.text.removeprefix("<think>\n").strip(), result.whole) for result in results)
    returned = percent(text in answer for text, answer in inside)
    has_no_answer = damage in ("truncated", "unanswered")
    return [f"`{damage}`", str(len(results)), str(differing), f"{returned:.1f}" if has_no_answer else ""]


def main() -> None:
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    upstream = ThreadingHTTPServer(("127.0.0.1", 0), Echo)
    threading.Thread(target=upstream.serve_forever, daemon=True).start()
    command = [sys.argv[1], "-q", "--serve", f"http://127.0.0.1:{upstream.server_port}", "--listen", "127.0.0.1:0"]
    model = [f"--model={path}" for path in sys.argv[4:]]
    results: defaultdict[str, list[Answers]] = defaultdict(list)
    with subprocess.Popen(command + model, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            proxy = http.client.HTTPConnection(server.stderr.readline().split("http://")[1].strip())
            chance = random.Random(1)
            for case in all_cases(sys.argv[2:4], only_test=bool(model)):
                results[case.damage].append(ask(proxy, case, chance))
        finally:
            server.kill()
    header = ["", "Replies", "Answers that differ", "All reasoning given as the answer, %"]
    print_table(header, (summary(damage, own) for damage, own in results.items()))


if __name__ == "__main__":
    main()
