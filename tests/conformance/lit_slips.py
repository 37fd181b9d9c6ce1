"""One slip in the comments of a lit test, of each kind that the server should catch. None reads the server's code."""

from __future__ import annotations

import random
import re
from collections.abc import Callable

Slip = Callable[[str, random.Random], str | None]  # None where the test has no place for it
_SUFFIX = r"(?:-(?:NEXT|SAME|LABEL|DAG|NOT))"
_KEYWORDS = r"\b(?:StorageBuffer|Workgroup|Function|Uniform|CrossWorkgroup|Subgroup|Private|Logical|GLSL450)\b"


def _prefixes(text: str) -> list[str]:
    named = re.findall(r"-check-prefix(?:es)?[= ]([\w,-]+)", text)
    return sorted({prefix for listed in named for prefix in listed.split(",")}) or ["CHECK"]


def _directive(text: str, rest: str) -> str:
    """A regex for a line with one of the test's prefixes, which `rest` follows."""
    return rf"(?m)^ *// *(?P<prefix>{'|'.join(_prefixes(text))}){rest}"


def _replaced(text: str, pattern: str, group: str | int, new: Callable[[str], str], rng: random.Random) -> str | None:
    matches = list(re.finditer(pattern, text))
    if not matches:
        return None
    start, end = rng.choice(matches).span(group)
    return text[:start] + new(text[start:end]) + text[end:]


def _mistyped(word: str, rng: random.Random) -> str:
    """With a letter swapped, lost or doubled, but not the first or the last."""
    at = rng.randrange(1, len(word) - 1)
    swapped, lost = word[:at] + word[at + 1] + word[at] + word[at + 2 :], word[:at] + word[at + 1 :]
    return rng.choice([typed for typed in (swapped, lost, word[: at + 1] + word[at:]) if typed != word])


def undefined_variable(text: str, rng: random.Random) -> str | None:
    use = _directive(text, rf"{_SUFFIX}?:.*\[\[(?P<name>[A-Za-z_]\w*)\]\]")
    return _replaced(text, use, "name", lambda name: name + "Q", rng)


def variable_of_another_prefix(text: str, rng: random.Random) -> str | None:
    """A second run is added, and one definition moves under its prefix."""
    run = re.search(r"(?m)^// RUN: mlir.*\| FileCheck %s$", text)
    moved = run and _replaced(text, r"(?m)^ *// *(CHECK):.*\[\[\w+:", 1, lambda _: "SECOND", rng)
    return moved and run and moved.replace(run[0], f"{run[0]}\n{run[0]} --check-prefixes=CHECK,SECOND", 1)


def misspelt_prefix(text: str, rng: random.Random) -> str | None:
    return _replaced(text, _directive(text, rf"{_SUFFIX}?:"), "prefix", lambda word: _mistyped(word, rng), rng)


def misspelt_suffix(text: str, rng: random.Random) -> str | None:
    pattern = _directive(text, "-(?P<suffix>NEXT|SAME|LABEL|DAG|NOT):")
    return _replaced(text, pattern, "suffix", lambda word: _mistyped(word, rng), rng)


def missing_colon(text: str, rng: random.Random) -> str | None:
    return _replaced(text, _directive(text, rf"{_SUFFIX}?(?P<colon>:) "), "colon", lambda _: "", rng)


def unused_prefix(text: str, rng: random.Random) -> str | None:
    other = rng.choice(["VULKAN12", "NOFOLD", "CHECK-WIDE"])
    return _replaced(text, _directive(text, rf"{_SUFFIX}?:"), "prefix", lambda _: other, rng)


def prefix_without_directive(text: str, rng: random.Random) -> str | None:
    return _replaced(text, r"(?m)FileCheck %s()$", 1, lambda _: " --check-prefixes=CHECK,ABSENT", rng)


def nothing_before(text: str, rng: random.Random) -> str | None:
    first = re.search(_directive(text, r"(?P<suffix>-LABEL|):"), text)
    return first and text[: first.start("suffix")] + rng.choice(["-NEXT", "-SAME"]) + text[first.end("suffix") :]


def unclosed_variable(text: str, rng: random.Random) -> str | None:
    pattern = _directive(text, rf"{_SUFFIX}?:.*\[\[\w[^\]\n]*(?P<closer>\]\])")
    return _replaced(text, pattern, "closer", lambda _: rng.choice(["", "]"]), rng)


def unclosed_regex(text: str, rng: random.Random) -> str | None:
    pattern = _directive(text, rf"{_SUFFIX}?:.*\{{\{{[^}}\n]*(?P<closer>\}}\}})")
    return _replaced(text, pattern, "closer", lambda _: rng.choice(["", "}"]), rng)


def error_that_cannot_come(text: str, rng: random.Random) -> str | None:
    flags = r"(?: +(?:%s|--?(?:split-input-file|verify-diagnostics|allow-unregistered-dialect)))+"
    if not re.search(rf"(?m)^// RUN: mlir-opt(?=.*verify-diagnostics){flags} *(?:\||$)", text):
        return None
    chunks = text.split("// -----")
    index = rng.randrange(len(chunks))
    if "expected-" in chunks[index]:
        return None
    comment = "// expected-error @+1 {{never}}\n"
    chunks[index] = _replaced(chunks[index], r"(?m)^() *(?:%\w+ = )?spi?r?v\.[A-Z]", 1, lambda _: comment, rng) or ""
    return "// -----".join(chunks) if chunks[index] else None


def no_split(text: str, rng: random.Random) -> str | None:
    return re.sub(r" --?split-input-file", "", text) if "\n// -----" in text else None


def misspelt_op_in_not(text: str, rng: random.Random) -> str | None:
    return _with_not(text, re.findall(r"\bspi?r?v\.[A-Z][\w.]{3,}", text), rng)


def misspelt_keyword_in_not(text: str, rng: random.Random) -> str | None:
    return _with_not(text, re.findall(_KEYWORDS, text), rng)


def _with_not(text: str, words: list[str], rng: random.Random) -> str | None:
    if not words or "FileCheck" not in text:
        return None
    dialect, dot, name = rng.choice(words).rpartition(".")
    return f"{text}\n// {_prefixes(text)[0]}-NOT: {dialect}{dot}{_mistyped(name, rng)}\n" if len(name) > 2 else None


# These count only where they make the test fail.
FAILING: list[Slip] = [
    undefined_variable, variable_of_another_prefix, prefix_without_directive, nothing_before, unclosed_variable,
    unclosed_regex, error_that_cannot_come, no_split,
]  # fmt: skip
SILENT: list[Slip] = [
    misspelt_prefix, misspelt_suffix, missing_colon, unused_prefix, misspelt_op_in_not, misspelt_keyword_in_not,
]  # fmt: skip
