import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spv_lsp.text.decoding import NotText, decode

TEXT = "// größe\r\nmodule {}\n"


@pytest.mark.parametrize(
    ("mark", "codec"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_encodings(mark, codec):
    data = mark + TEXT.encode(codec)
    decoded = decode(data)
    assert decoded.text == TEXT
    assert decoded.encoding.encode(decoded.text) == data


def test_latin_1_keeps_its_columns_and_its_bytes():
    data = TEXT.encode("latin-1")
    decoded = decode(data)
    assert (decoded.text.index("e\r"), decoded.encoding.encode(decoded.text)) == (TEXT.index("e\r"), data)


def test_utf16_without_a_mark_that_starts_with_chinese():
    text = "// 一个内核\nmodule {}\n"
    assert decode(text.encode("utf-16-le")).text == text


def test_a_stray_byte_does_not_spoil_the_rest_of_utf8():
    assert decode("// é ".encode() + b"\xe9").text == "// é \udce9"


@pytest.mark.parametrize("text", ["", "\n", "module {}\0", "\x1b[1merror\x1b[0m \f\v\x1a"])
def test_a_few_control_characters_are_still_text(text):
    assert decode(text.encode()).text == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"ML\xefR\x0dMLIR22\0", "MLIR bytecode.*mlir-opt"),
        (b"\x03\x02\x23\x07\0\0\1\0", "SPIR-V binary.*--deserialize-spirv"),
        (b"\x07\x23\x02\x03\0\1\0\0", "SPIR-V binary"),
        (b"\x7fELF\2\1\1" + bytes(60), "binary file"),
        (bytes(range(256)) * 4, "binary file"),
        (bytes(100), "binary file"),
        (TEXT.encode("utf-16")[:-1], "damaged UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_named(data, message):
    with pytest.raises(NotText, match=message):
        decode(data)


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"a\0" * 20, "é".encode()]),
    st.binary(),
)
def test_decoding_loses_nothing(start, rest):
    try:
        decoded = decode(start + rest)
    except NotText:
        return
    assert decoded.encoding.encode(decoded.text) == start + rest
