"""From the bytes of a file to text, and back to the same bytes."""

from __future__ import annotations

import codecs
from dataclasses import dataclass

MAX_BYTES = 256 * 1024 * 1024

_SAMPLE = 4096
_MARKS = {  # UTF-32 first: one of its marks starts with one of UTF-16's
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SPIRV = "a SPIR-V binary, not MLIR text; 'mlir-translate --deserialize-spirv FILE' turns it into text"
_MAGIC_NUMBERS = {
    b"ML\xefR": "MLIR bytecode, not MLIR text; 'mlir-opt FILE' turns it into text",
    b"\x03\x02\x23\x07": _SPIRV,
    b"\x07\x23\x02\x03": _SPIRV,
    b"\x1f\x8b": "a gzip archive, not MLIR text; unpack it first",
}


class NotText(Exception):
    """The bytes are not text. The message says what they are, and reads well after 'this is'."""


@dataclass(frozen=True)
class Encoding:
    codec: str = "utf-8"
    mark: bytes = b""  # the byte order mark that the file starts with

    def encode(self, text: str) -> bytes:
        """Raises UnicodeEncodeError if the text has gained a character that the codec lacks."""
        return self.mark + text.encode(self.codec, "surrogateescape" if self.codec == "utf-8" else "surrogatepass")


@dataclass(frozen=True)
class Decoded:
    text: str  # without a byte order mark, and with its own line ends
    encoding: Encoding


def decode(data: bytes | bytearray) -> Decoded:
    """Decode without loss: `encoding.encode(text)` gives `data` again."""
    for magic, what in _MAGIC_NUMBERS.items():
        if data.startswith(magic):
            raise NotText(what)
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    codec = _MARKS[mark] if mark else _unmarked_codec(data[:_SAMPLE])
    body = data[len(mark) :] if mark else data
    if codec == "utf-8":
        text, codec = _decode_bytewise(body, marked=bool(mark))
    else:
        try:
            text = body.decode(codec, "surrogatepass")
        except UnicodeDecodeError as error:
            raise NotText(f"damaged {codec.upper()} text: {error.reason} at byte {len(mark) + error.start}") from None
    if _looks_binary(text[:_SAMPLE]):
        raise NotText("a binary file, not MLIR text")
    return Decoded(text, Encoding(codec, mark))


def _unmarked_codec(sample: bytes | bytearray) -> str:
    """MLIR is mostly ASCII, so in UTF-16 most high bytes are zero and hardly any low ones."""
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) // 8 and min(even, odd) <= max(even, odd) // 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _decode_bytewise(body: bytes | bytearray, marked: bool) -> tuple[str, str]:
    try:
        return body.decode(), "utf-8"
    except UnicodeDecodeError:
        text = body.decode(errors="surrogateescape")
    # One stray byte in a UTF-8 file must not turn all its other characters into pairs of Latin-1 ones.
    some_utf8 = len(text) < len(body)
    return (text, "utf-8") if marked or some_utf8 else (body.decode("latin-1"), "latin-1")


def _looks_binary(sample: str) -> bool:
    """MLIR's lexer skips a stray NUL, so one is not enough."""
    controls = sum(sample.count(chr(code)) for code in (*range(9), *range(14, 26), *range(28, 32)))
    return controls > 1 and controls > len(sample) // 50
