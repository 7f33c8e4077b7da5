"""The project's own case files, as far as they are about what Python has. docs/development.md gives the format."""

import argparse
import json
from pathlib import Path

import pytest

import unthink

pytestmark = pytest.mark.filterwarnings("ignore::unthink.UnthinkWarning")

FILES = sorted((Path(__file__).parents[3] / "fixtures/cases").glob("*.jsonl"))
CASES = [(file.stem, json.loads(line)) for file in FILES for line in file.read_bytes().splitlines()]

FLAGS = argparse.ArgumentParser(argument_default=argparse.SUPPRESS, allow_abbrev=False)
for name in ("--open", "--close", "--disable", "--field"):
    FLAGS.add_argument(name, action="append")
for name in ("--min-confidence", "--max-pending", "--max-lead"):
    FLAGS.add_argument(name, type=int)
for name in ("--eager", "--keep-last"):
    FLAGS.add_argument(name, action="store_true")
for name in ("--unclosed", "--to", "--reasoning-key"):
    FLAGS.add_argument(name)
FLAGS.add_argument("--min-probability", type=float)
FLAGS.add_argument("--prefilled", nargs="?", const=True)
FLAGS.add_argument("--clean", nargs="?", const="move", dest="mode")


def json_values(text):
    """The values one after another in `text`, or None if it is not JSON."""
    decoder, values, rest = json.JSONDecoder(), [], text.lstrip("\ufeff").strip()
    while rest:
        try:
            value, end = decoder.raw_decode(rest)
        except ValueError:
            return None
        values.append(value)
        rest = rest[end:].lstrip()
    return values


def classify(case):
    options, others = FLAGS.parse_known_args([arg for arg in case.get("args", []) if arg != "-q"])
    options = vars(options)
    if others or "files" in case:
        return None, options
    if "mode" in options:
        # The other cases are about the bytes of files, or only about what the command says.
        records = json_values(case.get("input", ""))
        is_checked = case.keys() & {"values", "output", "has", "lacks"}
        is_whole = records and (len(records) == 1 or not case.get("status"))
        return ("records" if is_whole and (is_checked or case.get("status")) else None), options
    if "text" in case:
        return "texts", options
    is_text = "deltas" in case and all(isinstance(delta, str) for delta in case["deltas"])
    return ("streams" if is_text else None), options


CLASSIFIED = [(f"{file}:{case['name']}", case, *classify(case)) for file, case in CASES]


def each(kind):
    cases = [pytest.param(case, options, id=name) for name, case, found, options in CLASSIFIED if found == kind]
    return pytest.mark.parametrize(("case", "options"), cases)


def assert_has(result, case):
    def trimmed(value):
        return value.strip() if case.get("trim") and isinstance(value, str) else value

    assert {key: trimmed(result.get(key)) for key in case["want"]} == {
        key: trimmed(value) for key, value in case["want"].items()
    }


def test_each_kind_has_cases(tally):
    tally.update(kind for _, _, kind, _ in CLASSIFIED if kind)
    tally["all"] = len(CLASSIFIED)
    assert tally["texts"] > 400 and tally["streams"] > 100 and tally["records"] > 60


@each("texts")
def test_text(case, options):
    splitter = unthink.Splitter(**options)
    result = splitter.split(case["text"])
    assert_has(result.to_dict(), case)
    assert splitter.split_many([case["text"]]) == [result]
    explained = splitter.explain(case["text"]).to_dict()
    assert "".join(case["text"][slice(*span["span"])] for span in explained.pop("explain")["spans"]) == case["text"]
    assert explained == result.to_dict()


@each("streams")
def test_stream(case, options):
    stream = unthink.Stream(**options)
    dues = [*map(stream.feed, case["deltas"]), stream.finish()]
    if "values" in case:
        assert [due._asdict() for due in dues if any(due)] == case["values"]
    else:
        assert_has({side: "".join(getattr(due, side) for due in dues) for side in unthink.Due._fields}, case)


@each("records")
def test_records(case, options):
    records = json_values(case["input"])
    if case.get("status"):
        with pytest.raises(ValueError):
            unthink.clean(records[0], **options)
        return
    cleaned = [unthink.clean(records[0], **options)] if len(records) == 1 else unthink.clean(records, **options)
    wanted = case.get("values") or json_values(case.get("output", ""))
    if wanted:
        assert json.dumps(cleaned, sort_keys="values" in case) == json.dumps(wanted, sort_keys="values" in case)
    spellings = [json.dumps(cleaned, ensure_ascii=False, separators=(",", colon)) for colon in (":", ": ")]
    assert all(any(text in spelling for spelling in spellings) for text in case.get("has", []))
    assert not any(text in spelling for spelling in spellings for text in case.get("lacks", []))
