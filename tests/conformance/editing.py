"""Suites in which the document changes: by typing, by a quick fix, by formatting, by renaming."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator

from client import TARGET_CODES, Client, Json, errors, position
from corpus import SPIRV_OP, Chunk, as_spirv_module
from judges import Case, describe
from oracle import mlir_opt
from requirements import Triple, grow_target, under_target

_KEYSTROKES = ["{", "}", "(", "<", ">", '"', "\n", "//", "%", "x", " ", "\n// -----\n"]


def edits(chunk: Chunk, rng: random.Random, _release: int) -> Iterator[Case]:
    def judge(client: Client, uri: str, _found: list[Json]) -> str:
        for step in range(6):
            lines = client.text(uri).split("\n")
            first = rng.randrange(len(lines))
            last = min(first + rng.choice([0, 0, 0, 1, 3]), len(lines) - 1)
            start, end = sorted((n, rng.randint(0, len(lines[n]))) for n in (first, last))
            insert = rng.choice([*_KEYSTROKES, "", "", rng.choice(lines) + "\n"])
            edited = client.edit(uri, start, rng.choice([start, end]), insert)
            fresh = client.open(f"{uri}.{step}.mlir", client.text(uri))
            client.close(f"{uri}.{step}.mlir")
            if _essence(edited) != _essence(fresh):
                edit = f"edit {step + 1} (at {start}, {insert!r})"
                return f"after {edit}: [{describe(edited)}], but opened afresh: [{describe(fresh)}]"
        return ""

    yield chunk, judge


def _essence(diagnostics: list[Json]) -> list[tuple[object, ...]]:
    return sorted(
        (*(d["range"][end][axis] for end in ("start", "end") for axis in ("line", "character")), d["message"])
        for d in diagnostics
    )


def fixes(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    def judge(client: Client, uri: str, found: list[Json]) -> str:
        for _ in range(40):
            unmet = [d for d in errors(found) if d.get("code") in TARGET_CODES]
            if not unmet:
                verdict = mlir_opt(client.text(uri), "--spirv-update-vce", release=release)
                return "" if verdict.valid else f"no fix is left, yet: {verdict.message[:160]}"
            context = {"diagnostics": unmet[:1], "only": ["quickfix"]}
            actions = client.request(
                "textDocument/codeAction",
                {"textDocument": {"uri": uri}, "range": unmet[0]["range"], "context": context},
            )
            actions = sorted((a for a in actions or [] if "edit" in a), key=lambda a: not a.get("isPreferred"))
            if not actions:
                return f"no quick fix for {describe(unmet[:1])}"
            found = client.apply(uri, _text_edits(actions[0]["edit"], uri))
        return "the fixes do not converge"

    module = as_spirv_module(chunk)
    steps = list(grow_target(module, Triple(), rng, release)) if module else []
    if len(steps) > 1 and not steps[-1][1]:  # something is missing at first, and some target satisfies the module
        yield under_target(module, Triple()), judge


def formatting(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    printed = mlir_opt(chunk.text, release=release)
    if not printed.valid:
        return
    wanted = printed.output.strip().split("\n")
    wanted.insert(0, "// Keep me.")
    damaged = [
        line.replace(", ", rng.choice([",", " ,  "])) if SPIRV_OP.match(line) and '"' not in line else line
        for line in wanted
    ]

    def judge(client: Client, uri: str, _found: list[Json]) -> str:
        options = {"tabSize": 2, "insertSpaces": True}
        client.apply(
            uri, client.request("textDocument/formatting", {"textDocument": {"uri": uri}, "options": options}) or []
        )
        got = client.text(uri).strip().split("\n")
        for line, expected in zip(got + [""] * len(wanted), wanted, strict=False):
            if _spacing(line) != _spacing(expected):
                return f"{line[:160]!r} should be {expected[:160]!r}"
        return ""

    yield Chunk(chunk.origin, "".join(f"{' ' * rng.randrange(5)}{line.lstrip()}\n" for line in damaged)), judge


def _spacing(line: str) -> str:
    """mlir-opt sometimes prints two spaces in a row; that much is free."""
    return re.sub(r"(?<=\S) +", " ", line).rstrip()


def rename(chunk: Chunk, rng: random.Random, release: int) -> Iterator[Case]:
    lines = chunk.text.split("\n")
    names = [
        (n, m) for n, line in enumerate(lines) if SPIRV_OP.match(line) for m in re.finditer(r"[%^@][\w.$-]+", line)
    ]
    before = mlir_opt(chunk.text, release=release)
    if not names or not before.valid:
        return
    n, name = rng.choice(names)

    def judge(client: Client, uri: str, _found: list[Json]) -> str:
        where = {"textDocument": {"uri": uri}, "position": position(n, name.start() + 1)}
        client.apply(
            uri,
            _text_edits(client.request("textDocument/rename", {**where, "newName": f"{name[0][0]}zebra"}) or {}, uri),
        )
        if "zebra" not in client.text(uri).split("\n")[n]:
            return f"{name[0]} at line {n + 1} was not renamed"
        touched = re.search(r"(?s)zebra.*zebra|zebra", client.text(uri))[0]
        if name[0][0] != "@" and re.search(r"\n\s*\w+\.func\b", touched):
            return f"renaming {name[0]} at line {n + 1} reached into another function"
        after = mlir_opt(client.text(uri), release=release)
        same = after.output.replace("zebra", name[0][1:]) == before.output
        return "" if same else f"renaming {name[0]} at line {n + 1} changed the program: {after.message[:160]}"

    yield chunk, judge


def _text_edits(workspace_edit: Json, uri: str) -> list[Json]:
    changes = [edit for change in workspace_edit.get("documentChanges") or [] for edit in change["edits"]]
    return changes or (workspace_edit.get("changes") or {}).get(uri, [])
