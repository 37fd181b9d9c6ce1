"""Where an op may stand."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from spv_lsp.checks.api import (
    Context,
    ParsedOp,
    Problem,
    Related,
    Role,
    Statement,
    closest,
    context_rule,
    did_you_mean,
    listing,
    name_of,
    shortened,
)
from spv_lsp.checks.codes.mlir import MISPLACED_OP
from spv_lsp.checks.codes.syntax import UNKNOWN_OP
from spv_lsp.checks.queries.origins import is_understood
from spv_lsp.dialect import release_changes


def _parents(op: ParsedOp) -> tuple[str, ...]:
    if op.key == "mlir.merge" and release_changes.MERGE_PLACES_ITSELF.has(op.dialect):
        return "mlir.selection", "mlir.loop"
    return op.spec.parents if op.spec and not op.has("lenient") else ()


@context_rule(
    emits=[MISPLACED_OP],
    invalid_too=True,
    among=lambda kind: kind.key == "mlir.merge" or (kind.spec and kind.spec.parents),
    when=_parents,
    by_outline=lambda op: op.has("terminator"),
)
def misplaced_op_by_declaration(op: Statement, context: Context) -> Iterator[Problem]:
    parents = _parents(op.parsed)
    key, traits = next(context.surroundings(op), ("", frozenset()))
    if op.parsed.key == "func.return" and (parent := context.parent(op)) and parent.parsed.is_spirv:
        return  # `misplaced_op_as_return` says what to write
    if key not in parents and "opaque" not in traits:
        names = listing(parent if op.parsed.is_source else name_of(parent, op.parsed) for parent in parents)
        yield MISPLACED_OP.at(None, f"{op.parsed.name} must stand directly in a {names}")


def _is_no_module(op: Statement) -> bool:
    return not op.parsed.has("symbol-table")


def _may_be_a_function(op: ParsedOp) -> bool:
    """Of an op that we do not know. The generic form hides nothing, and a function would show its type."""
    if op.spec or op.name.startswith(("scf.", "affine.")):
        return False
    return not (op.is_generic and is_understood(op)) or bool({"function_type", "sym_name"} & op.attributes.keys())


@context_rule(
    emits=[MISPLACED_OP],
    invalid_too=True,
    among=lambda kind: kind.has("in-function") or kind.has("in-graph"),
    by_outline=lambda op: not op.has("in-graph"),
)
def misplaced_op_outside_function(op: Statement, context: Context) -> Iterator[Problem]:
    in_graph = op.parsed.has("in-graph")
    if not in_graph and "function" in op.block.region.scope.traits:  # nearly always, and no walk is needed
        return
    for key, traits in context.surroundings(op):
        if key == "ARM.Graph" if in_graph else "function" in traits:
            return
        if "symbol-table" in traits:
            break
    if any(_may_be_a_function(owner.parsed) for owner in takewhile(_is_no_module, context.ancestors(op))):
        return
    place = name_of("ARM.Graph", op.parsed) if in_graph else "function"
    yield MISPLACED_OP.at(None, f"{op.parsed.name} must stand inside a {place}")


@context_rule(
    emits=[MISPLACED_OP],
    invalid_too=True,
    among=lambda kind: kind.has("in-module") or kind.has("symbol"),
    when=lambda op: op.has("in-module") or op.symbol,
)
def misplaced_op_outside_module(op: Statement, context: Context) -> Iterator[Problem]:
    if not op.block.region.has_symbols and (parent := context.parent(op)):
        yield MISPLACED_OP.at(None, f"{op.parsed.name} must stand directly in a module, not in a {parent.parsed.name}")


@context_rule("func.return", emits=[MISPLACED_OP], invalid_too=True)
def misplaced_op_as_return(op: Statement, context: Context) -> Iterator[Problem]:
    if (parent := context.parent(op)) and parent.parsed.is_spirv:
        meant = name_of("ReturnValue" if op.parsed.uses else "Return", op.parsed)
        message = f"{op.parsed.name} is for func.func; in a {parent.parsed.name}, write {meant}"
        yield MISPLACED_OP.at(None, message, suggestion=meant)


def _lacks_its_dialect(op: ParsedOp) -> bool:
    """A word that only starts a line may be the rest of another dialect's op, so it must name or yield something."""
    if op.role is not Role.OP or op.spec or op.is_generic or op.errors or not op.name:
        return False
    return name_of(op.name, op) in op.dialect.ops or ("." not in op.name and bool(op.bindings))


@context_rule(
    emits=[UNKNOWN_OP],
    invalid_too=True,
    among=lambda kind: kind.spec is None,
    when=_lacks_its_dialect,
    unverifiable_too=True,
)
def unknown_op_without_dialect(op: Statement, context: Context) -> Iterator[Problem]:
    """Inside a SPIR-V op no dialect is implied."""
    if (parent := context.parent(op)) and parent.parsed.is_spirv:
        prefixed, known = name_of(op.parsed.name, op.parsed), op.parsed.dialect.ops
        meant = prefixed if prefixed in known else closest(prefixed, known)
        message = f"unknown op '{shortened(op.parsed.name)}'{did_you_mean(meant)}"
        yield UNKNOWN_OP.at(None, message, suggestion=meant, from_parser=True)


# The ops that need no dialect's name directly inside these.
_IMPLIED = {"builtin.module": ("module",), "func.func": ("return", "call")}
# Only a swapped, lost or doubled letter counts: `model` and `returns` may well continue another dialect's op.
_SLIPS = {
    name[:at] + letters + name[at + 2 :]: name
    for names in _IMPLIED.values()
    for name in names
    for at in range(1, len(name))
    for pair in [name[at : at + 2]]
    for letters in (pair[::-1], pair[1:], pair[0] + pair)
    if letters != pair
}


def _misspelt_implied_op(op: ParsedOp) -> str | None:
    if op.role is not Role.OP or op.spec or op.is_generic or op.errors:
        return None
    return _SLIPS.get(op.name)


@context_rule(
    emits=[UNKNOWN_OP],
    invalid_too=True,
    among=lambda kind: kind.spec is None,
    when=_misspelt_implied_op,
    unverifiable_too=True,
)
def unknown_op_of_implied_dialect(op: Statement, context: Context) -> Iterator[Problem]:
    key, _ = next(context.surroundings(op), ("builtin.module", None))
    meant = _misspelt_implied_op(op.parsed)
    if meant in _IMPLIED.get(key, ()):
        message = f"unknown op '{op.parsed.name}'{did_you_mean(meant)}"
        yield UNKNOWN_OP.at(None, message, suggestion=meant, from_parser=True)


def _is_foreign(op: ParsedOp) -> bool:
    return op.role is Role.OP and not op.is_spirv and not op.errors and bool(op.spec or op.is_generic or "." in op.name)


@context_rule(
    emits=[MISPLACED_OP],
    invalid_too=True,
    among=lambda kind: not kind.is_spirv,
    when=_is_foreign,
    unverifiable_too=True,
)
def misplaced_op_of_other_dialect(op: Statement, context: Context) -> Iterator[Problem]:
    """MLIR looks at a module's own ops and at those of its functions, and no deeper."""
    around = context.surroundings(op)
    key = next(around, ("",))[0]
    if key == "func":
        key = next(around, ("",))[0]
    if key == "module":
        module = next(owner for owner in context.ancestors(op) if owner.parsed.key == "module")
        if module.parsed.is_spirv:
            message = f"{shortened(op.parsed.name)} is no SPIR-V op, so it cannot stand in a {module.parsed.name}"
            prefix, _, rest = op.parsed.name.partition(".")
            is_slip = name_of(rest, op.parsed) in op.parsed.dialect.ops and closest(prefix, [op.parsed.dialect.prefix])
            meant = name_of(rest, op.parsed) if is_slip else None
            related = (Related(module, None, "the module starts here"),)
            yield MISPLACED_OP.at(None, message + did_you_mean(meant), related=related, suggestion=meant)
