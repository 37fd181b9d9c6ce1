"""From the bytes of a file to text, and back to the same bytes. Every file of a user's is read through `decode`."""

from __future__ import annotations

import codecs
import json
import re
from dataclasses import dataclass

MAX_BYTES = 256 * 1024 * 1024

_SAMPLE = 4096
_SPIRV = "a SPIR-V binary, not MLIR text; 'mlir-translate --deserialize-spirv FILE' turns it into text"
_MAGIC_NUMBERS = {
    b"ML\xefR": "MLIR bytecode, not MLIR text; 'mlir-opt FILE' turns it into text",
    b"\x03\x02\x23\x07": _SPIRV,
    b"\x07\x23\x02\x03": _SPIRV,
    b"\x1f\x8b": "a gzip archive, not MLIR text; unpack it first",
}
# Control characters, and the private ones that a binary is full of when it is read as UTF-16.
_unwritten_characters = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f\ue000-\uf8ff]").findall


class NotText(Exception):
    """The bytes are not text. The message says what they are, and reads well after 'this is'."""


@dataclass(frozen=True)
class Encoding:
    codec: str = "utf-8"
    big_endian_mark: bool = False  # Python would write the mark, and the text, in this machine's byte order

    @property
    def errors(self) -> str:
        """How to carry what is no character, such as the byte of a Latin-1 `é`, so that it is written back."""
        return "surrogateescape" if self.codec.startswith("utf-8") else "surrogatepass"

    def encode(self, text: str) -> bytes:
        if self.big_endian_mark:
            return f"\ufeff{text}".encode(f"{self.codec}-be", self.errors)
        return text.encode(self.codec, self.errors)


@dataclass(frozen=True)
class Decoded:
    text: str  # without a byte order mark, and with its own line ends
    encoding: Encoding


def decode(data: bytes | bytearray) -> Decoded:
    """Decode without loss: `encoding.encode(text)` gives `data` again. Raises NotText."""
    for magic, what in _MAGIC_NUMBERS.items():
        if data.startswith(magic):
            raise NotText(what)
    # JSON's detection suits any text that starts with ASCII, as MLIR and TOML do.
    encoding = Encoding(json.detect_encoding(data), data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)))
    try:
        text = data.decode(encoding.codec, encoding.errors)
    except UnicodeDecodeError as error:
        damage = f"damaged {encoding.codec.upper()} text ({error.reason} at byte {error.start})"
        raise NotText(f"a binary file, or {damage}") from None
    sample = text[:_SAMPLE]
    if len(_unwritten_characters(sample)) > max(1, len(sample) // 50):  # MLIR's lexer skips a stray NUL
        raise NotText("a binary file, not MLIR text")
    return Decoded(text, encoding)
