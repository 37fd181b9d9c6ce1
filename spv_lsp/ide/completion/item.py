"""The entries of a completion menu."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from spv_lsp.ide.support.cursor import Site
from spv_lsp.targets.requirement import Requirement, spell
from spv_lsp.targets.target import Target, requires_of, target_of, target_scope_of

ItemKind = Literal[
    "op", "keyword", "type", "attribute", "key", "literal", "value", "function", "variable", "constant", "module",
    "block", "template",
]  # fmt: skip

LIKELY, USUAL, UNLIKELY, NOT_ALLOWED = range(4)
_MOST_ALTERNATIVES = 2


class Item(NamedTuple):
    label: str
    kind: ItemKind
    rank: int = USUAL
    detail: str = ""  # a few words beside the label
    text: str = ""  # what to insert, if not the label
    snippet: str = ""  # the same with places to fill in, in LSP's snippet syntax
    usage: str = ""  # these two are shown for the selected item
    summary: str = ""
    tail: int = 0  # how many characters after the word it replaces too


class Requirements(NamedTuple):
    of_target: Sequence[Requirement]
    of_requires: Sequence[Requirement]


def requirements_by(mlir: Iterable[Requirement], specification: Iterable[Requirement]) -> Requirements:
    """A `requires` triple is held to MLIR's capabilities, but not to its versions and extensions."""
    own, specified = list(mlir), list(specification)
    capabilities = [requirement for requirement in own if requirement.kind == "capability"]
    kinds = {requirement.kind for requirement in own}
    return Requirements(
        own + [requirement for requirement in specified if requirement.kind not in kinds], capabilities + specified
    )


def limits_of(site: Site) -> list[Target]:
    """The target and the `requires` triple at the cursor. An op's own count only while its head can be read."""
    statement = site.statement
    scope = target_scope_of(statement) if statement and statement.parsed.complete else site.block.region.target_scope
    return [limit for limit in (target_of(scope, site.analysis.default_target), requires_of(scope)) if limit]


def judged(item: Item, requirements: Requirements, limits: Sequence[Target]) -> Item:
    """An item that the limits do not allow sorts last, and says what they lack."""
    unmet = [
        requirement
        for limit in limits
        for requirement in requirements[limit.is_requires]
        if not limit.meets(requirement)
    ]
    if not unmet:
        return item
    return item._replace(rank=NOT_ALLOWED, detail=f"needs {', '.join(dict.fromkeys(map(_briefly, unmet)))}")


def _briefly(requirement: Requirement) -> str:
    if not requirement.names:
        return f"SPIR-V {spell(requirement.version)}" + (" or older" if requirement.kind == "max-version" else "")
    more = " or ..." if len(requirement.names) > _MOST_ALTERNATIVES else ""
    return " or ".join(requirement.names[:_MOST_ALTERNATIVES]) + more
