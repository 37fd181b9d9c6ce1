"""Suites for hover and completion."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator

from client import Client, Json
from corpus import Chunk
from judges import Case
from oracle import mlir_opt


def hover(chunk: Chunk, _rng: random.Random, release: int) -> Iterator[Case]:
    report = mlir_opt(chunk.text, "--test-spirv-op-availability", release=release).output
    for name in dict.fromkeys(re.findall(r"(?m)^(\S+) min version: v", report)):
        uses = [
            (n, m.start())
            for n, line in enumerate(chunk.text.split("\n"))
            for m in re.finditer(rf"{re.escape(name)}(?![\w.])", line)
        ]
        facts = " ".join(re.findall(rf"(?m)^{re.escape(name)} (?:min version|extensions|capabilities): (.*)", report))
        if len(uses) == 1:

            def judge(
                client: Client,
                uri: str,
                _found: list[Json],
                name: str = name,
                facts: str = facts,
                use: tuple[int, int] = uses[0],
            ) -> str:
                text = client.hover(uri, use[0], use[1] + len(name) - 2)
                absent = [
                    fact for fact in re.findall(r"\d\.\d|[A-Z]\w+", facts) if fact not in text.replace("\\_", "_")
                ]
                return f"hover on {name} lacks {absent}" if absent else ""

            yield chunk, judge


# Where a keyword stands, and a keyword that must not be offered there.
_KEYWORD_SITES = [
    (r"\.vce<v\d\.\d, \[(?:\w+, )*(\w+)", "StorageBuffer"),
    (r"\], \[(?:\w+, )*(SPV_\w+)", "Shader"),
    (r"!spi?r?v\.ptr<[^()]*?, ([A-Z]\w+)>", "Shader"),
    (r"\.storage_class<(\w+)", "Shader"),
    (r"spi?r?v\.module (?:@\w+ )?(?:\w+ )?([A-Z]\w+)", "Shader"),
    (r'spi?r?v\.(?:Load|Store|EntryPoint|ExecutionMode @\w+) "(\w+)', "Shader"),
    (r'built_in\("(\w+)', "Shader"),
    (r"spi?r?v\.(?:Group|Atomic|Control|Memory)\w+ (?:<[\w|]+>,? )*<(\w+)", "Shader"),
    (r"!spi?r?v\.image<\w+, (?:\w+, ){0,5}(\w+)", "Shader"),
    (r'spi?r?v\.func .*\) (?:-> .* )?"(\w+)', "Shader"),
]
_ONE_PER_ENUM = {
    "Shader",
    "StorageBuffer",
    "Subgroup",
    "GLCompute",
    "LocalSize",
    "GLSL450",
    "Rgba8",
    "Pure",
    "Reduce",
    "SPV_KHR_8bit_storage",
}


def completion(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    lines = chunk.text.split("\n")
    sites = [
        (n, m, foreign)
        for n, line in enumerate(lines)
        for pattern, foreign in _KEYWORD_SITES
        for m in re.finditer(pattern, line)
    ]
    if sites and mlir_opt(chunk.text, release=release).valid:
        n, match, foreign = rng.choice(sites)
        column = match.start(1) + rng.randrange(2)
        lines[n] = lines[n][:column] + (lines[n][match.end(1) :] if rng.random() < 0.5 else "")

        def judge(client: Client, uri: str, _found: list[Json]) -> str:
            labels = {label.strip('"<>') for label in client.complete(uri, n, column)}
            if match[1] not in labels:
                return f"{match[1]} is not offered at line {n + 1}, column {column + 1}"
            mixed = labels & _ONE_PER_ENUM
            return (
                f"{sorted(mixed)} offered at line {n + 1}, column {column + 1}"
                if foreign in mixed or len(mixed) > 1
                else ""
            )

        yield Chunk(chunk.origin, "\n".join(lines)), judge
