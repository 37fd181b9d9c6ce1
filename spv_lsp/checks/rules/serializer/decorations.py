"""Attributes that the serializer turns into decorations. MLIR's verifier does not look at their names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import op_rule
from spv_lsp.dialect.model import EnumSpec
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import closest, did_you_mean, shortened

UNKNOWN_DECORATION = Code(
    "unknown-decoration",
    Severity.WARNING,
    """The serializer takes an op's extra attributes for decorations, named in snake case, and fails on a name that is
    none. On a function it drops the attribute instead. Names with a dialect's prefix are left alone, and so are,
    except on a global variable, names that resemble no decoration.""",
    spec=["SPIR-V#Decoration"],
)

_ALIKE = 0.82  # any attribute may stand here, so only a close likeness shows that a decoration was meant


@cache
def _attribute_names(decorations: EnumSpec) -> dict[str, str]:
    """Each decoration by its name in snake case."""
    boundary = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
    return {boundary.sub("_", name).lower(): name for name in decorations.cases}


def _is_decoration(key: str, decorations: EnumSpec) -> bool:
    capitalized = "".join(word[:1].upper() + word[1:] for word in key.split("_"))
    return capitalized in decorations.cases or key in _attribute_names(decorations)


def _can_be_decorated(op: ParsedOp) -> bool:
    return op.is_spirv and bool(op.attribute_keys) and (bool(op.results) or op.key in ("GlobalVariable", "func"))


@op_rule(emits=[UNKNOWN_DECORATION], when=_can_be_decorated)
def unknown_decoration(op: ParsedOp) -> Iterator[Problem]:
    decorations = op.dialect.enums["Decoration"]
    for key, span in op.attribute_keys.items():
        if not op.spec or key in op.spec.attributes or "." in key or _is_decoration(key, decorations):
            continue
        meant = closest(key, _attribute_names(decorations))
        if meant and SequenceMatcher(None, key.lower().replace("_", ""), meant.replace("_", "")).ratio() < _ALIKE:
            meant = None
        if meant or (op.key == "GlobalVariable" and key != "sym_visibility"):
            outcome = "drop" if op.key == "func" else "reject"
            message = f"'{shortened(key)}' is not a decoration, so the serializer will {outcome} it"
            yield UNKNOWN_DECORATION.at(span, message + did_you_mean(meant), suggestion=meant)
