"""A pipeline is a flat list of passes, each of which knows the ops that it is nested in.

    builtin.module(canonicalize,gpu.module(cse,convert-math-to-spirv))

has three passes, of which the last two have the anchors `("gpu.module",)`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from spv_lsp.text.spelling import shortened


class Pass(NamedTuple):
    name: str  # without dashes in front
    options: tuple[tuple[str, str], ...] = ()  # as written; a bare key has the value "true"
    anchors: tuple[str, ...] = ()  # the ops between the file's top module and those that it runs on
    part_of: str = ""  # the runner's pipeline that stands for it, if it was not written by itself

    def option(self, key: str, default: str = "") -> str:
        """Without the quotes or braces around it."""
        return dict(self.options).get(key, default).strip("{}'\" ")

    def is_set(self, key: str, default: bool = False) -> bool:
        return self.option(key, str(default)).lower() in ("true", "1")

    @property
    def flag(self) -> str:
        """As an argument of mlir-opt, for messages."""
        options = self._options_text()
        return f'--{self.name}="{shortened(options)}"' if options else f"--{self.name}"

    def __str__(self) -> str:
        return f"{self.name}{{{self._options_text()}}}" if self.options else self.name

    def _options_text(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.options)


@dataclass(frozen=True)
class Pipeline:
    passes: tuple[Pass, ...]
    # A lit test's passes may stop anywhere on purpose. Those of the setting are meant to reach the device.
    is_from_run_lines: bool = field(default=False, kw_only=True)

    def __hash__(self) -> int:
        """Each op of a kernel looks its route up by the pipeline."""
        return len(self.passes)

    @property
    def reaches_spirv(self) -> bool:
        """Whether it shows that a gpu.module without a target is meant for SPIR-V."""
        return any(member.name.endswith("-to-spirv") for member in self.passes)

    def __str__(self) -> str:
        """A value for --pass-pipeline."""
        return f"builtin.module({nested_text(self.passes)})"


def nested_text(passes: Iterable[Pass], depth: int = 0) -> str:
    """The passes as they stand inside `builtin.module(...)`."""
    parts: list[str] = []
    for anchor, neighbours in groupby(passes, key=lambda member: member.anchors[depth : depth + 1]):
        if anchor:
            parts.append(f"{anchor[0]}({nested_text(neighbours, depth + 1)})")
        else:
            parts += map(str, neighbours)
    return ",".join(parts)
