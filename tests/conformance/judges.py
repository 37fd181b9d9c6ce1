"""What a suite yields, and the judges that several suites share."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterator

from client import TARGET_CODES, WARNING, Client, Json, covers, errors
from corpus import Chunk
from oracle import Verdict

# A judge sees the open document and its diagnostics, and returns what is wrong, or "".
Judge = Callable[[Client, str, list[Json]], str]
Case = tuple[Chunk, Judge]
Suite = Callable[[Chunk, random.Random, int], Iterator[Case]]


def describe(diagnostics: list[Json]) -> str:
    return "; ".join(f"line {d['range']['start']['line'] + 1}: {d['message'][:160]}" for d in diagnostics[:2])


def language_errors(diagnostics: list[Json]) -> list[Json]:
    return [d for d in errors(diagnostics) if d.get("code") not in TARGET_CODES]


def none_of(select: Callable[[list[Json]], list[Json]]) -> Judge:
    return lambda _client, _uri, found: describe(select(found)) and f"false alarm, {describe(select(found))}"


def error_near(verdict: Verdict) -> Judge:
    def judge(_client: Client, _uri: str, found: list[Json]) -> str:
        pointed = [d for d in language_errors(found) if d["range"]["end"]["line"] - d["range"]["start"]["line"] <= 3]
        if any(covers(d, verdict.line + step) for d in pointed for step in (-1, 0, 1)):
            return ""
        return f"missed, line {verdict.line + 1}: {verdict.message[:160]} (got: {describe(errors(found)) or 'nothing'})"

    return judge


def names_one_of(names: list[str], select: Callable[[list[Json]], list[Json]]) -> Judge:
    def judge(_client: Client, _uri: str, found: list[Json]) -> str:
        words = {
            w
            for d in select(found)
            if d.get("code") in TARGET_CODES
            for w in re.findall(r"\d\.\d|[A-Z]\w+", d["message"])
        }
        return "" if words & set(names) else f"missed, needs one of {names} (got: {describe(found) or 'nothing'})"

    return judge


def target_warnings(diagnostics: list[Json]) -> list[Json]:
    return [d for d in diagnostics if d.get("code") in TARGET_CODES and d.get("severity", 1) <= WARNING]
