import copy
import json
import multiprocessing
import pickle
import re
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import unthink

TAGGED = "<think>Add é.</think>4 🙂"


def test_a_result_is_the_command_lines(project):
    shown = re.search(r"\$ unthink fixtures/reply.txt\n(.*)", (project / "README.md").read_text("utf-8"))[1]
    result = unthink.split((project / "fixtures/reply.txt").read_text("utf-8").removesuffix("\n"))
    assert list(result.to_dict().items()) == list(json.loads(shown).items())
    assert (result.probability, result.faults, result.explain) == (None, [], None)
    assert eval(repr(result), {"Split": unthink.Split}) == result != unthink.split(TAGGED)


@pytest.mark.parametrize("text", ["", "\n", "4\n", "4\r\n", "4\r", " 4\n\n", "\ufeff4", "a\0b", '{"text": "4"}'])
def test_a_text_with_no_reasoning_is_unchanged(text):
    assert unthink.split(text).to_dict() == {"reasoning": "", "content": text, "strategy": "none", "confidence": 0}


def test_a_subclass_of_str_gives_plain_strings():
    content = unthink.split(np.str_(TAGGED)).content
    assert (type(content), content) == (str, "4 🙂")


def test_faults_and_guesses(project):
    assert unthink.split("<think>Add").faults == ["truncated", "no_answer"]
    guess = unthink.split((project / "fixtures/unclosed.txt").read_text("utf-8"))
    assert guess.boundary == "learned" and 0.5 < guess.probability <= 1 and guess.content.startswith("Here are")


def test_only_the_models_turns_are_cut():
    result = unthink.split("User: Why <think>a</think>?\nAssistant: <think>b</think>c\nUser: d\nAssistant: e")
    assert result.reasoning == "b" and "<think>a</think>" in result.content


def test_surrogates_are_ordinary_input_and_offsets_are_indexes():
    text = "<think>\ud83d é 🙂 \ud83d\ude42</think>\n晴\udc00\n"
    result = unthink.Splitter().explain(text)
    assert (result.reasoning, result.content) == ("\ufffd é 🙂 🙂", "晴\ufffd\n")
    pieces = [text[slice(*span["span"])] for span in result.explain["spans"]]
    assert pieces == ["<think>", "\ud83d é 🙂 \ud83d\ude42", "</think>", "\n", "晴\udc00\n"]
    closer = result.explain["markers"][-1]
    assert (closer["text"], closer["line"], closer["column"]) == ("</think>", 1, text.index("</") + 1)


def test_advice_names_keywords():
    assert 'disable="think"' in " ".join(unthink.Splitter().explain(TAGGED).explain["advice"])


def test_an_explanation_is_bounded():
    explain = unthink.Splitter().explain("<think>a</think>" * 5000 + "b").explain
    assert (len(explain["spans"]), explain["more_spans"]) == (10_000, 5001)


@pytest.mark.parametrize("jobs", [None, 1, 5])
def test_many_keep_their_order(jobs):
    texts = (None if number % 7 == 0 else f"<think>a</think>{number}" for number in range(10_000))
    contents = [result and result.content for result in unthink.split_many(texts, jobs=jobs)]
    assert contents == [None if number % 7 == 0 else str(number) for number in range(10_000)]


@pytest.mark.parametrize(
    "column",
    [pd.Series, lambda texts: pd.Series(texts, dtype="string"), np.array, pa.array, lambda t: pa.chunked_array([t])],
)
def test_many_takes_a_column(column):
    assert unthink.split_many(column([TAGGED, None])) == [unthink.split(TAGGED), None]


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_results_pickle(protocol):
    for result in (unthink.split("<think>Add"), unthink.Splitter().explain(TAGGED), unthink.Due("a", "b")):
        assert pickle.loads(pickle.dumps(result, protocol)) == copy.deepcopy(result) == result


def test_a_splitter_pickles_with_its_files(project, tmp_path):
    release = project / "fixtures/releases/6be156d"
    files = {"config": tmp_path / "own.toml", "model": tmp_path / "trained.model"}
    for path in files.values():
        path.write_bytes((release / path.name).read_bytes())
    splitter = unthink.Splitter(**files)
    for path in files.values():
        path.unlink()

    texts = ["[[plan]]a[[/plan]]b", (project / "fixtures/unclosed.txt").read_text("utf-8")]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        planned, guessed = pool.submit(splitter.split_many, texts).result()
    # The first format of model gives no probability.
    assert (planned.dialect, guessed.boundary, guessed.probability) == ("plan", "learned", None)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
def test_many_works_after_a_fork():
    results = unthink.split_many([TAGGED] * 100)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert pool.submit(unthink.split_many, [TAGGED] * 100).result(timeout=120) == results


def test_threads_share_a_splitter():
    texts = [f"<think>{'So. ' * 20_000}</think>{number}" for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert [result.content for result in pool.map(unthink.Splitter().split, texts)] == list(map(str, range(40)))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: unthink.split(b"a"), TypeError, "text must be a str, not bytes"),
        (lambda: unthink.split(None), TypeError, "not NoneType"),
        (lambda: unthink.split_many("abc"), TypeError, "not str"),
        (lambda: unthink.split_many(pd.DataFrame({"a": ["b"]})), TypeError, "not DataFrame"),
        (lambda: unthink.split_many(["a"] * 5000 + [1]), TypeError, r"texts\[5000\] must be a str, not int"),
        (lambda: unthink.split_many([], jobs=0), ValueError, "jobs must be from 1"),
        (lambda: unthink.split("a", prefiled=True), TypeError, "prefiled"),
        (lambda: unthink.Splitter(prefilled="yes"), ValueError, "'auto'"),
        (lambda: unthink.Splitter(min_confidence=0.9), TypeError, "an int"),
        (lambda: unthink.Splitter(min_confidence=101), ValueError, "0 to 100"),
        (lambda: unthink.Splitter(unclosed="both"), ValueError, "'reasoning', 'content'"),
        (lambda: unthink.Splitter(open="<a>"), ValueError, "needs one close="),
        (lambda: unthink.Splitter(close=""), ValueError, "^close: "),
        (lambda: unthink.Splitter(disable="nothing"), ValueError, "strategies: "),
        (lambda: unthink.Splitter(config="no such file"), FileNotFoundError, "no such file"),
        (lambda: unthink.Splitter(config=0), TypeError, "a path"),
        (lambda: unthink.Splitter(config=__file__), ValueError, "test_split.py:1: "),
        (lambda: unthink.Splitter(model=__file__), ValueError, "not an unthink model"),
    ],
)
def test_wrong_arguments_say_what_is_wrong(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "own.toml"
    path.write_text('[[dialect]]\nname = "plan"\nopen = "«"\nclose = "»"\n', encoding, newline="\r\n")
    if encoding == "utf-16":
        with pytest.raises(ValueError, match="own.toml: a config must be UTF-8"):
            unthink.Splitter(config=[path])
    else:
        assert unthink.split("«a»b", config=[path]).content == "b"
