"""The variables that an entry point lists."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from spv_lsp.checks.api import (
    Code,
    Context,
    Fix,
    Problem,
    Related,
    Severity,
    Span,
    Statement,
    TextEdit,
    context_rule,
    listing,
    shortened,
)
from spv_lsp.checks.codes.serializer import DANGLING_SYMBOL
from spv_lsp.checks.queries import function_named, module_body, pointer_of
from spv_lsp.checks.queries.origins import dangling
from spv_lsp.model.attributes import SymbolAttr
from spv_lsp.semantics.global_uses import use_of, used_variables
from spv_lsp.semantics.module import interface_of
from spv_lsp.text.source import Range, Source

MISSING_INTERFACE_VARIABLE = Code(
    "missing-interface-variable",
    Severity.WARNING,
    """An entry point lists the global variables that its function uses, directly or through calls: up to SPIR-V 1.3
    those in Input and Output, and from 1.4 on all of them. The version is that of the module's `requires`.""",
    spec=["SPIR-V#OpEntryPoint"],
)
SURPLUS_INTERFACE_VARIABLE = Code(
    "surplus-interface-variable",
    Severity.WARNING,
    """Up to SPIR-V 1.3, an entry point may list only variables in Input and Output. From 1.4 on it may list any, but
    each only once.""",
    spec=["SPIR-V#OpEntryPoint"],
)

_LISTS_EVERYTHING = (1, 4)
_ALWAYS_LISTED = ("Input", "Output")
_MOST_NAMED = 8
_MOST_ADDED = 200  # by one fix; without a bound, many entry points times many variables is quadratic


def _lists_everything(op: Statement, context: Context) -> bool | None:
    """None while the version is open: without `requires`, the module gets the lowest one that it needs."""
    requires = context.requires(op)
    if requires:
        return requires.version >= _LISTS_EVERYTHING if requires.version else None
    target = context.target(op)
    return False if target and target.version and target.version < _LISTS_EVERYTHING else None


@context_rule("EntryPoint", emits=[MISSING_INTERFACE_VARIABLE, DANGLING_SYMBOL, SURPLUS_INTERFACE_VARIABLE])
def missing_interface_variable(op: Statement, context: Context) -> Iterator[Problem]:
    symbol, attribute = function_named(op.parsed), op.parsed.attributes.get("interface")
    function = context.symbol(op, symbol.name) if symbol else None
    if not symbol or not function or not module_body(op) or (attribute and attribute.alias):
        return
    everything = _lists_everything(op, context)
    listed: set[Statement] = set()
    misspelt = False
    for item in interface_of(op.parsed):
        variable = context.symbol(op, item.name)
        if variable is None:
            misspelt = True
            yield from dangling(op, item, context)
            continue
        pointer, name = pointer_of(variable.parsed), f"@{shortened(item.name)}"
        if everything and variable in listed:
            yield _surplus(f"{name} is listed twice, which SPIR-V 1.4 and newer forbid", item)
        elif everything is False and pointer and pointer.storage_class not in _ALWAYS_LISTED:
            rule = "before SPIR-V 1.4 an entry point lists only Input and Output variables"
            yield _surplus(f"{name} is in {pointer.storage_class}, but {rule}", item)
        listed.add(variable)
    if misspelt:
        return
    used = used_variables(function, context, *(() if everything else _ALWAYS_LISTED))
    missing = list(islice((variable for variable in used if variable not in listed), _MOST_ADDED))
    if missing:
        users = [use_of(variable, function, context) for variable in missing[:_MOST_NAMED]]
        yield _missing(symbol, missing, users, bool(everything))


def _missing(function: SymbolAttr, variables: list[Statement], users: list[Statement], everything: bool) -> Problem:
    names = [variable.word(variable.parsed.symbol.span) for variable in variables if variable.parsed.symbol]
    names = [name if name.startswith("@") else f"@{name}" for name in names]  # the generic form has a string
    shown = [shortened(name) for name in names[:_MOST_NAMED]]
    related = tuple(Related(user, None, f"{name} is used here") for name, user in zip(shown, users, strict=False))
    more = "more" if len(names) == _MOST_ADDED else f"{len(names) - len(shown)} more"
    subject = listing(shown + [more] * (len(names) > len(shown)), "and")
    rule = "from SPIR-V 1.4 on it must list every global" if everything else "it must list every Input and Output"
    message = f"this entry point's interface omits {subject}; {rule} variable that its function uses"
    fixes = partial(_adding, names, subject)
    return MISSING_INTERFACE_VARIABLE.at(function.span, message, related=related, fixes=fixes)


def _adding(names: list[str], subject: str, entry: Statement, _: Source) -> tuple[Fix, ...]:
    listed, text = interface_of(entry.parsed), "".join(f", {name}" for name in names)
    if listed or not entry.parsed.is_generic:
        end = entry.range(listed[-1].span if listed else entry.parsed.span_of("fn")).end
    else:
        brackets = entry.parsed.span_of("interface")
        end, text = entry.range(brackets._replace(end=brackets.start + 1)).end, text.removeprefix(", ")
    return (Fix(f"Add {subject} to the interface", (TextEdit(Range(end, end), text),), preferred=True, safe=True),)


def _surplus(message: str, item: SymbolAttr) -> Problem:
    return SURPLUS_INTERFACE_VARIABLE.at(item.span, message, fixes=partial(_removing, item))


def _removing(item: SymbolAttr, entry: Statement, _: Source) -> tuple[Fix, ...]:
    spans = [one.span for one in interface_of(entry.parsed)]
    index = spans.index(item.span)
    if index or not entry.parsed.is_generic:
        span = Span((spans[index - 1] if index else entry.parsed.span_of("fn")).end, item.span.end)
    else:
        span = Span(item.span.start, spans[1].start if len(spans) > 1 else item.span.end)
    edit = TextEdit(entry.range(span), "")
    return (Fix(f"Remove @{shortened(item.name)} from the interface", (edit,), preferred=True, safe=True),)
