from hypothesis import given, settings
from hypothesis import strategies as st
from lsp_client import offset

from spv_lsp.text.source import Position, Range, Source, TextEdit, apply_edits, split_lines

texts = st.text("ab\r\n\f\u2028", max_size=12)
positions = st.builds(Position, st.integers(0, 4), st.integers(0, 4))


def test_lines_end_where_lsp_ends_them():
    assert split_lines("a\nb\r\nc\rd\fe\u2028f\n") == ["a\n", "b\r\n", "c\r", "d\fe\u2028f\n", ""]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(texts, positions, positions, texts)
def test_an_edit_equals_a_splice_and_names_the_lines_that_changed(text, one, other, new):
    start, end = sorted([one, other])
    source, before = Source(text), split_lines(text)
    first, removed, added = source.replace(Range(start, end), new)
    expected = text[: offset(text, *start)] + new + text[offset(text, *end) :]
    assert (source.lines, source.size) == (split_lines(expected), len(expected))
    assert before[:first] + source.lines[first : first + added] + before[first + removed :] == source.lines


def test_utf16_columns():
    source = Source("é\U0001f600x")
    assert [source.utf16_column(Position(0, column)) for column in range(4)] == [0, 1, 3, 4]
    assert [source.from_utf16(0, units).column for units in range(6)] == [0, 1, 2, 2, 3, 3]


def test_insertions_at_one_place_keep_their_order():
    place = Range(Position(0, 1), Position(0, 1))
    assert apply_edits("ad", [TextEdit(place, "b"), TextEdit(place, "c")]) == "abcd"
