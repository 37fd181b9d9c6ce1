"""Turn a folder of lit tests into small documents, and derive more documents from them."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

SPIRV = re.compile(r"\b(?:spirv|spv)\.")
SPIRV_OP = re.compile(r'^\s*(?:%[^=]+=\s*)?"?(?:spirv|spv)\.(?!target_env|entry_point_abi)')
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//.*')
_SCALARS = ["i1", "i8", "i16", "i32", "si32", "ui32", "i64", "f16", "bf16", "f32", "f64"]
_SWAPS = [
    (r"(?:(?<=\dx)|\b)(?:[su]?i|b?f)(?:1|8|16|32|64)\b", _SCALARS),
    (r"(?<=vector<)\d+", ["1", "2", "3", "4", "5", "8"]),
    (
        r"\b(?:Function|Private|Workgroup|Uniform|StorageBuffer|Input|CrossWorkgroup|Generic)\b",
        ["Function", "Private", "Workgroup", "Uniform", "StorageBuffer", "Input", "Generic"],
    ),
    (r"(?<=<)(?:Subgroup|Workgroup|Device)(?=>)", ["Subgroup", "Workgroup", "Device", "Invocation"]),
    (r"(?<![\w%.^#@$-])\d+(?![\w.])", ["0", "1", "2", "7", "-1"]),
    (r"\b[A-Z][A-Za-z_0-9]{3,}\b", ["Oops"]),
    (r"[,:]|->", [""]),
    (r",\s*%[\w.$-]+", [""]),
    (r"[@^][\w.$-]+", None),  # None: any other match from the same document
    (r"%[\w.$-]+", None),
]


@dataclass(frozen=True)
class Chunk:
    origin: str
    text: str


def read_chunks(folders: list[Path], wanted: re.Pattern[str] = SPIRV) -> list[Chunk]:
    """Split files at `// -----` and drop every comment, so `expected-error` gives no answer away."""
    chunks: dict[str, Chunk] = {}
    for folder in folders:
        for path in sorted(folder.rglob("*.mlir")):
            line = 1
            for part in re.split(r"(?m)^// -----.*$", path.read_text(errors="replace")):
                text = _COMMENT.sub(lambda match: match[1] or "", part)
                text = "".join(f"{row.rstrip()}\n" for row in text.split("\n") if row.strip())
                if wanted.search(text):
                    chunks.setdefault(text, Chunk(f"{path.relative_to(folder)}:{line}", text))
                line += part.count("\n")
    return list(chunks.values())


def mutate(chunk: Chunk, rng: random.Random, op: re.Pattern[str] = SPIRV_OP) -> Chunk | None:
    """Make one slip in one op: a type, keyword, number, name or separator, or lose or move the line."""
    lines = chunk.text.split("\n")
    candidates = [n for n, line in enumerate(lines) if op.match(line)]
    if not candidates:
        return None
    n = rng.choice(candidates)
    swaps = [(pattern, words) for pattern, words in _SWAPS if re.search(pattern, lines[n])]
    if "{" not in lines[n] and rng.random() < 0.1:
        moved = lines.pop(n)
        if rng.random() < 0.5:
            lines.insert(rng.choice(candidates), moved)
    elif swaps:
        pattern, words = rng.choice(swaps)
        old = rng.choice(list(re.finditer(pattern, lines[n])))
        new = rng.choice(words or re.findall(pattern, chunk.text))
        if words is _SCALARS and rng.random() < 0.6:  # retype consistently, so that op verifiers are reached
            lines = re.sub(rf"(?:(?<=\dx)|\b){old[0]}\b", new, chunk.text).split("\n")
        else:
            lines[n] = lines[n][: old.start()] + new + lines[n][old.end() :]
    text = "\n".join(lines)
    return Chunk(f"{chunk.origin} (slip near line {n + 1})", text) if text != chunk.text else None


def as_spirv_module(chunk: Chunk) -> Chunk | None:
    """One bare spirv.module with no `requires`: the chunk's own, or its functions moved into one."""
    text = chunk.text
    if "target_env" in text or text.count("spirv.module") > 1:
        return None
    if text.startswith("spirv.module"):
        return replace(chunk, text=re.sub(r"\s*requires\s+#spirv\.vce<[^>]*>", "", text))
    if not text.startswith(("func.func", "spirv.func")) or "spirv.module" in text:
        return None
    text = re.sub(r"(?m)^func\.func (.*?)\s*\{$", r'spirv.func \1 "None" {', text)
    text = re.sub(r"(?m)^(\s*)(?:func\.)?return$", r"\1spirv.Return", text)
    text = re.sub(r"(?m)^(\s*)(?:func\.)?return ", r"\1spirv.ReturnValue ", text)
    return replace(chunk, text=f"spirv.module Logical GLSL450 {{\n{text}}}\n")
