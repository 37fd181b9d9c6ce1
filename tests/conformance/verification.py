"""Suites for what mlir-opt's parser and verifier decide."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator

from client import Client, Json, errors
from corpus import SPIRV, SPIRV_OP, Chunk, mutate
from judges import Case, Judge, describe, error_near, language_errors, none_of
from oracle import Verdict, mlir_opt


def blames_spirv(chunk: Chunk, verdict: Verdict) -> bool:
    """Whether the error is SPIR-V's, and not the rule of some other dialect."""
    lines = chunk.text.split("\n")
    if (
        verdict.line is None
        or verdict.line >= len(lines)
        or re.match(r"(custom op )?'(?!spi?r?v\.)\w+\.", verdict.message)
    ):
        return False
    return bool(
        SPIRV_OP.match(lines[verdict.line]) or (SPIRV.search(lines[verdict.line]) and "ialect" not in verdict.message)
    )


def valid(chunk: Chunk, _rng: random.Random, release: int) -> Iterator[Case]:
    if mlir_opt(chunk.text, release=release).valid:
        yield chunk, none_of(language_errors if "target_env" in chunk.text else errors)


def invalid(chunk: Chunk, _rng: random.Random, release: int) -> Iterator[Case]:
    verdict = mlir_opt(chunk.text, release=release)
    if blames_spirv(chunk, verdict):
        yield chunk, error_near(verdict)


def slips(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    if mlir_opt(chunk.text, release=release).valid:
        for mutant in filter(None, (mutate(chunk, rng) for _ in range(3))):
            yield from valid(mutant, rng, release)
            one_line = len(_changes(chunk, mutant)) == 1
            yield from (
                (case, _without_cascade(judge) if one_line else judge) for case, judge in invalid(mutant, rng, release)
            )


def _changes(chunk: Chunk, mutant: Chunk) -> list[tuple[int, str]]:
    pairs = zip(chunk.text.split("\n"), mutant.text.split("\n"), strict=False)
    return [(n, new) for n, (old, new) in enumerate(pairs) if old != new]


def _without_cascade(judge: Judge) -> Judge:
    def stricter(client: Client, uri: str, found: list[Json]) -> str:
        cascade = language_errors(found)
        return (
            f"{len(cascade)} errors for one slip, {describe(cascade)}"
            if len(cascade) > 3
            else judge(client, uri, found)
        )

    return stricter


def recovery(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    if not mlir_opt(chunk.text, release=release).valid:
        return
    lines, found = chunk.text.split("\n"), {}
    for mutant in filter(None, (mutate(chunk, rng) for _ in range(6 if len(lines) > 8 else 0))):
        changed = _changes(chunk, mutant)
        if len(changed) == 1 and all(abs(changed[0][0] - n) > 2 for n in found):
            verdict = mlir_opt(mutant.text, release=release)
            if verdict.line == changed[0][0] and blames_spirv(mutant, verdict):
                found[verdict.line] = changed[0][1], error_near(verdict)
    if len(found) > 1:
        text = "\n".join(found[n][0] if n in found else line for n, line in enumerate(lines))
        yield (
            Chunk(chunk.origin, text),
            lambda *seen: "; ".join(filter(None, (judge(*seen) for _, judge in found.values()))),
        )
