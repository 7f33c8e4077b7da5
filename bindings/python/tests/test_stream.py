import pytest

import unthink


def test_reasoning_waits_for_its_closer_unless_eager():
    deltas = ["<think>Add", None, " them.</th", "ink>4"]
    assert list(map(unthink.Stream().feed, deltas)) == [("", "")] * 3 + [("Add them.", "4")]
    assert unthink.Splitter(prefilled=True).stream(eager=True).feed("Add them").reasoning.startswith("Add")


def test_an_open_block_is_reasoning_only_if_cut_off():
    stream = unthink.Stream()
    stream.feed("<think>Add")
    assert stream.finish(cut_off=True) == ("Add", "")
    stream.feed("<think>Add")
    with pytest.warns(unthink.UnthinkWarning, match='unclosed="reasoning"') as caught:
        assert stream.finish() == ("", "Add")
    assert caught[0].filename == __file__


def test_an_eager_stream_cannot_take_back_an_open_block():
    with pytest.raises(ValueError, match='eager=True .* unclosed="content"'):
        unthink.Splitter(unclosed="content").stream(eager=True)


def test_a_character_may_be_cut_between_its_surrogates():
    stream = unthink.Stream()
    dues = [*map(stream.feed, ["ok \ud83d", "", "\ude42 \ud83d", "! \ud83d"]), stream.finish()]
    assert "".join(due.content for due in dues) == "ok 🙂 \ufffd! \ufffd"


@pytest.mark.parametrize(
    "call",
    [
        lambda: unthink.Stream().feed(b""),
        lambda: unthink.Stream(eager="no"),
        lambda: unthink.Stream(min_confidence=90),
        lambda: unthink.Stream("<think>"),
        lambda: unthink.Stream(unthink.Splitter(), prefilled=True),
    ],
)
def test_wrong_arguments(call):
    with pytest.raises(TypeError):
        call()
