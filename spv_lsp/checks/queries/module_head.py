"""A module's addressing and memory model, and the version and capabilities that it requires."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from spv_lsp.checks.api.problem import Condition, where
from spv_lsp.dialect.model import Version
from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.module import module_body


@query
def _required(module: Statement, context: Context) -> frozenset[str] | None:
    requires = context.requires(module)
    return requires.capabilities if requires and requires.is_whole else None


def required_capabilities(op: Statement, context: Context) -> frozenset[str] | None:
    """Those that the `requires` of the module around an op lists or implies. None while that is not written."""
    body = module_body(op)
    return _required(body.owner, context) if body and body.owner else None


@cache
def _requiring_any(capabilities: tuple[str, ...], wanted: bool) -> Condition:
    """The answer is cached on its own, so an edit of other capabilities checks no op again that has asked this."""

    @query
    def holds(module: Statement, context: Context) -> bool:
        found = _required(module, context)
        return found is not None and found.isdisjoint(capabilities) != wanted

    return where(lambda op, context: (body := module_body(op)) and body.owner and holds(body.owner, context))


def requiring(capability: str) -> Condition:
    return _requiring_any((capability,), True)


def not_requiring(*capabilities: str) -> Condition:
    """The module has `requires`, with none of these."""
    return _requiring_any(capabilities, False)


@query
def _version(module: Statement, context: Context) -> Version | None:
    requires = context.requires(module)
    return requires.version if requires else None


def requiring_version(is_affected: Callable[[Version], bool]) -> Condition:
    """The module has `requires`, with such a version of SPIR-V."""

    def holds(op: Statement, context: Context) -> bool:
        body = module_body(op)
        version = _version(body.owner, context) if body and body.owner else None
        return version is not None and is_affected(version)

    return where(holds)


def with_model(name: str, keyword: str) -> Condition:
    """The module has this "addressing_model" or "memory_model"."""
    return where(lambda op, context: module_model(op, name, context) == keyword)


@query
def _models(module: Statement, context: Context) -> dict[str, str | None]:
    return {name: module.parsed.keyword(name) for name in ("addressing_model", "memory_model")}


def module_model(op: Statement, name: str, context: Context) -> str | None:
    body = module_body(op)
    return _models(body.owner, context)[name] if body and body.owner else None


# Under these models a pointer has no address, unless it points into PhysicalStorageBuffer.
LOGICAL = with_model("addressing_model", "Logical") | with_model("addressing_model", "PhysicalStorageBuffer64")


def before(version: Version) -> Condition:
    """The module's `requires` has a lower version of SPIR-V."""
    return requiring_version(lambda found: found < version)
