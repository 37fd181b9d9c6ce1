"""What all statements with one op's name have in common. A rule that names no op says by this which it is for."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.dialect.model import OpSpec
from spv_lsp.model.parsed_op import Role


class OpKind(NamedTuple):
    role: Role
    spec: OpSpec | None
    is_spirv: bool
    bound_for_spirv: bool

    @property
    def key(self) -> str:
        return self.spec.key if self.spec else ""

    def has(self, trait: str) -> bool:
        return self.spec is not None and trait in self.spec.traits

    def can_have(self, name: str) -> bool:
        """Whether it has an operand or a result of that name."""
        return self.spec is not None and name in self.spec.arities


def labels(kind: OpKind) -> bool:
    return kind.role is Role.LABEL


def ops_to_convert(kind: OpKind) -> bool:
    return kind.bound_for_spirv or kind.key == "gpu.module"
