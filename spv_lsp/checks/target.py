"""Hold what ops need against what their target allows."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from spv_lsp.checks.problem import Problem, Related
from spv_lsp.checks.usage import Group, Usage
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.targets.demands import demands_of
from spv_lsp.targets.needs import Demand, Need, spell
from spv_lsp.targets.target import Target, implied_by, target_of
from spv_lsp.text.spelling import counted, listing

_USES_SHOWN = 3
CODES = {
    "capability": "missing-capability",
    "extension": "missing-extension",
    "min-version": "version-too-low",
    "max-version": "version-too-high",
}


class TargetCheck:
    """Keeps each holder's problems until its ops or a target around it change."""

    def __init__(self, usage: Usage, default: Target | None) -> None:
        self.usage, self.default = usage, default
        self._found: dict[Statement | None, list[tuple[Statement, Problem]]] = {}

    def update(self, relinked_holders: list[Statement]) -> None:
        stale, self.usage.changed = self.usage.changed, set()
        for outer in relinked_holders:
            stale.add(outer)
            stale.update(inner.holder for region in outer.regions for inner in region.descendants(into_isolated=True))
        for holder in stale:
            groups = self.usage.groups.get(holder)
            target = target_of(holder, self.default) if groups else None
            found = list(_judge(list(groups.values()), target)) if groups and target else []
            if found:
                self._found[holder] = found
            else:
                self._found.pop(holder, None)

    def problems(self) -> Iterator[tuple[Statement, Problem]]:
        return chain.from_iterable(self._found.values())


def _judge(groups: list[Group], target: Target) -> Iterator[tuple[Statement, Problem]]:
    lacking: dict[Need, list[Group]] = {}
    for group in groups:
        demands = demands_of(next(iter(group.members)).form)
        for need in dict.fromkeys(unmet for demand in demands for unmet, _ in _unmet(demand, target)):
            lacking.setdefault(need, []).append(group)
    for need, users in lacking.items():
        shown = sorted((op for group in users for op in group.earliest(_USES_SHOWN)), key=order)[:_USES_SHOWN]
        more = sum(len(group.members) for group in users) - len(shown)
        for op in shown:
            demand, text = next((d, t) for d in demands_of(op.form) for n, t in _unmet(d, target) if n == need)
            ending = f" (and {counted(more, 'more use')})" if more and op is shown[-1] else ""
            message = f"{demand.subject} {text}{ending}"
            yield op, Problem(CODES[need.kind], message, demand.span, related=_declaration(target))


def _unmet(demand: Demand, target: Target) -> Iterator[tuple[Need, str]]:
    """What the target lacks for a demand, with the words that follow the demand's subject."""
    need = demand.need
    if not target.meets(need):
        yield need, _describe(need, target)
    elif need.kind == "capability" and target.capabilities:
        cases = target.dialect.enums["Capability"].cases
        chosen = next(name for name in need.names if name in target.capabilities)
        versions = [cases[name].availability.min_version for name in implied_by([chosen], target.dialect)]
        newer = Need("min-version", version=max(filter(None, versions), default=(1, 0)))
        if not target.meets(newer):
            yield newer, f"uses the capability {chosen}, which {_describe(newer, target)}"


def _describe(need: Need, target: Target) -> str:
    if need.names:
        plural = "capabilities" if need.kind == "capability" else "extensions"
        return f"needs {f'the {need.kind}' if len(need.names) == 1 else f'one of the {plural}'} {listing(need.names)}"
    actual = f"the target has {spell(target.version or need.version)}"
    if need.kind == "min-version":
        return f"needs SPIR-V {spell(need.version)} or newer, but {actual}"
    return f"exists only up to SPIR-V {spell(need.version)}, but {actual}"


def _declaration(target: Target) -> tuple[Related, ...]:
    writer = target.writer
    if writer is None:
        return ()
    return (
        Related(
            writer,
            target.triple.version.span._replace(end=target.triple.extension_list.end),
            "the target is declared here",
        ),
    )
