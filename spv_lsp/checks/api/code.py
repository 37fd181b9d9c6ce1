"""A diagnostic code: what a user sees in brackets, can look up with `spv-lsp explain`, and can turn off.

    UNBOUND_RESOURCE = Code(
        "unbound-resource",
        Severity.WARNING,
        "Vulkan finds each buffer and image by its descriptor set and binding.",
        spec=["VUID-StandaloneSpirv-UniformConstant-06677"],
    )
    yield UNBOUND_RESOURCE.at(span, "Vulkan needs a descriptor set and a binding for @data")

Its bad and its good example are in `checks/examples/unbound-resource.mlir`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from spv_lsp.checks.api.citations import citation
from spv_lsp.checks.api.problem import Condition, FixMaker, Problem, Related, suggesting
from spv_lsp.lit.checkpoints import Checkpoint
from spv_lsp.text.diagnostic import Citation, Severity, Slip
from spv_lsp.text.span import Span

if TYPE_CHECKING:
    from spv_lsp.ir.nodes import Statement

EXAMPLES = Path(__file__).parents[1] / "examples"


class _Details(TypedDict, total=False):
    """The further fields of a `Problem`, which explains them."""

    related: tuple[Related, ...]
    suggest: Callable[[Statement], str | None] | None
    fixes: FixMaker | None
    duplicate_key: Hashable | None
    caused_by: Statement | None
    from_parser: bool
    slip: Slip | None
    unnecessary: bool
    at: Statement | None
    only_in: Condition | None
    checkpoint: Checkpoint | None


@dataclass(frozen=True, eq=False)
class Code:
    name: str
    severity: Severity  # the usual one
    reason: str  # may be wrapped and indented; `explanation` is not
    # The rules of specifications that it stands for, written as `citations.py` says. The first is the usual one.
    spec: Sequence[str] = ()

    def at(
        self,
        span: Span | None,
        message: str,
        *,
        severity: Severity | None = None,
        spec: str | None = None,
        suggestion: str | None = None,
        **details: Unpack[_Details],
    ) -> Problem:
        """A problem at a span of the op's template, or with None at its name. `spec` picks one of the code's own.

        A `suggestion` is a guess at the text that should stand in the span, and becomes the problem's fix.
        """
        if suggestion is not None:
            details["fixes"] = suggesting(span, suggestion)
        cited = spec or (self.spec[0] if self.spec else None)
        return Problem(self.name, message, span, severity or self.severity, spec=cited, **details)

    @property
    def explanation(self) -> str:
        return " ".join(self.reason.split())

    @property
    def citations(self) -> list[Citation]:
        return [citation(rule) for rule in self.spec]

    @property
    def bad(self) -> str:
        """A whole file that gets this code. Empty where no short text does."""
        return self._examples[0]

    @property
    def good(self) -> str:
        """The same file, mended."""
        return self._examples[1]

    @cached_property
    def _examples(self) -> tuple[str, str]:
        path = EXAMPLES / f"{self.name}.mlir"
        text = path.read_text(encoding="utf-8") if path.exists() else ""
        bad, _, good = text.removeprefix("// Bad:\n").partition("\n// -----\n\n// Good:\n")
        return bad, good
