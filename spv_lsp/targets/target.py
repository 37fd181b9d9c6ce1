"""What a target or a `requires` triple allows, and which ones apply to an op."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from spv_lsp.devices.device import Device, Limits
from spv_lsp.dialect.model import Dialect, Version
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import ArrayAttr, Attribute, TargetEnvAttr, TripleAttr, UnknownAttr
from spv_lsp.model.parsed_op import ParsedOp, per_template
from spv_lsp.pipeline.model import Pipeline
from spv_lsp.spec import khronos
from spv_lsp.spec.absorbed_extensions import ABSORBED_IN
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.values.wrapped_targets import devices_among, targets_among
from spv_lsp.targets.iree import target_env_of
from spv_lsp.targets.limits import stated_in
from spv_lsp.targets.requirement import HIGHEST_VERSION, LOWEST_VERSION, Requirement, highest_version, version_named
from spv_lsp.targets.triple import Triple
from spv_lsp.text.spelling import closest, did_you_mean, shortened

_NAME_LIST = re.compile(r"\[\s*([A-Z]\w*+(?>(?:\s*+,\s*+[A-Z]\w*+)*))\s*\]")
_NO_LIMITS = Limits()


@dataclass(frozen=True, eq=False)
class Target:
    """A `spirv.target_env`, a preset, or a module's `requires`. A part with a misspelling is None, and allows all."""

    listed: Triple  # a misspelt version counts as the highest
    version: Version | None
    capabilities: frozenset[str] | None  # with those that they imply, but not in a preset
    extensions: frozenset[str] | None  # with those that the version has absorbed
    api: str | None = None  # as `api=` spells it
    api_version: Version | None = None  # only a preset states it
    features: frozenset[str] = frozenset()  # of a preset, in its API's words: "scalarBlockLayout"
    limits: Limits = _NO_LIMITS
    preset: str | None = None
    device: str | None = None  # the name in the `#iree_gpu.target` that it was made from
    # No tool of MLIR's reads it, so what it lacks is a warning: a gpu.module's second target, for example.
    is_advisory: bool = False
    number: int = 1  # among the targets of its op
    is_attached: bool = False  # by --spirv-attach-target

    # Where it stands in the text, for notes and fixes.
    owner: Statement | None = None  # the op that declares it; None for the configured default
    written: TripleAttr | None = None  # None for a preset
    alias: str | None = None  # the one whose definition holds the triple

    @staticmethod
    def of_triple(dialect: Dialect, triple: TripleAttr, is_requires: bool = True) -> Target:
        version = version_named(triple.version.name) if triple.version.case else None
        names = (tuple(keyword.name for keyword in listed) for listed in (triple.capabilities, triple.extensions))
        listed = Triple(dialect, is_requires, version or HIGHEST_VERSION, *names)
        return Target(
            listed,
            version,
            listed.implied if all(keyword.case for keyword in triple.capabilities) else None,
            _with_absorbed(listed) if version and all(keyword.case for keyword in triple.extensions) else None,
            is_advisory=is_requires,
            written=triple,
            alias=triple.alias,
        )

    @staticmethod
    def of_attribute(dialect: Dialect, attribute: TargetEnvAttr) -> Target:
        return replace(
            Target.of_triple(dialect, attribute.triple, is_requires=False),
            api=attribute.api if attribute.api != "Unknown" else None,
            limits=stated_in(attribute.limits) if attribute.limits else _NO_LIMITS,
            alias=attribute.triple.alias or attribute.alias,
        )

    @staticmethod
    @lru_cache(maxsize=32)
    def of_device(dialect: Dialect, device: Device) -> Target:
        """With as much of the device as a release can spell."""
        version = min(device.spirv_version or LOWEST_VERSION, highest_version(dialect))
        names = (
            tuple(sorted(filter(None, (khronos.spelling_in(dialect, enum, name) for name in items))))
            for enum, items in (("Capability", device.capabilities), ("Extension", device.extensions))
        )
        listed = Triple(dialect, False, version, *names)
        capabilities, extensions = frozenset(listed.capabilities), _with_absorbed(listed)
        return Target(
            listed, version, capabilities, extensions, device.api, device.api_version, device.features, device.limits
        )

    def owned_by(self, owner: Statement) -> Target:
        """A copy for one op of a template. Most checks ask for one, and `replace` takes ten times as long."""
        owned = object.__new__(Target)
        vars(owned).update(vars(self), owner=owner)
        return owned

    @property
    def dialect(self) -> Dialect:
        return self.listed.dialect

    @property
    def is_requires(self) -> bool:
        return self.listed.is_requires

    @property
    def name(self) -> str:
        """For messages."""
        if self.is_requires:
            return "'requires'" if self.owner else "the triple"
        if self.number > 1:
            return f"target {self.number} of the module"
        if self.device:
            return f"the device {self.device}"
        if self.is_attached:
            return "the target of --spirv-attach-target"
        return "the target" if self.owner else self.preset or "the default target"

    @property
    def is_whole(self) -> bool:
        """Whether nothing in the triple is misspelt."""
        return self.capabilities is not None and self.extensions is not None

    def meets(self, requirement: Requirement) -> bool:
        if requirement.kind == "capability":
            return self.capabilities is None or not self.capabilities.isdisjoint(requirement.names)
        return (self.extensions if requirement.names else self.version) is None or self.listed.meets(requirement)

    @property
    def writer(self) -> Statement | None:
        """The statement that the spans of the triple's parts refer to: the owner, or an alias's definition."""
        return self.owner.region.chunk.aliases.first.get(self.alias) if self.owner and self.alias else self.owner

    @property
    def triple(self) -> TripleAttr:
        """Of a target that is written somewhere."""
        assert self.written, "a preset has no text"
        return self.written


def _with_absorbed(listed: Triple) -> frozenset[str]:
    return frozenset([*listed.extensions, *(name for name, core in ABSORBED_IN.items() if core <= listed.version)])


def target_scope_of(statement: Statement) -> Statement | None:
    """The nearest op, this one included, that can declare a target or a triple."""
    return statement.regions[0].target_scope if statement.regions else statement.block.region.target_scope


@per_template
def _declared(parsed: ParsedOp) -> tuple[Target, ...] | None:
    """The targets on an op, without an owner. None if an error hides the first."""
    own, listed = parsed.attributes.get(f"{parsed.dialect.prefix}.target_env"), parsed.attributes.get("targets")
    found: list[Attribute] = [own] if own else []
    for one in listed.elements if isinstance(listed, ArrayAttr) else ():
        if isinstance(one, TargetEnvAttr | UnknownAttr):
            found.append(replace(one, alias=one.alias or (listed.alias if listed else None)))
    if not found:
        is_hidden = not parsed.complete or (not parsed.spec and parsed.errors) or isinstance(listed, UnknownAttr)
        return None if is_hidden else ()
    if not isinstance(found[0], TargetEnvAttr):
        return None
    first, *further = (Target.of_attribute(parsed.dialect, one) for one in found if isinstance(one, TargetEnvAttr))
    return first, *(replace(target, is_advisory=True, number=number) for number, target in enumerate(further, 2))


@per_template
def _wrapped(parsed: ParsedOp) -> tuple[Target, ...]:
    """The target inside another dialect's attribute on an op. Of several, we cannot tell which code is for which."""
    may_hold_one = parsed.aliases or "target_env" in parsed.template
    targets = targets_among(parsed.marks, only_wrapped=True) if may_hold_one else ()
    return (replace(Target.of_attribute(parsed.dialect, targets[0]), is_advisory=True),) if len(targets) == 1 else ()


def apis_named_by(target_scope: Statement) -> set[str]:
    """By any target on an op. A module that requires Kernel is held to some of OpenCL's rules, so it names that."""
    parsed, requires = target_scope.parsed, requires_of(target_scope)
    named: set[str] = {target.api for target in _declared(parsed) or _wrapped(parsed) if target.api}
    return named | {"OpenCL"} if requires and "Kernel" in (requires.capabilities or ()) else named


def stated_limits(target_scope: Statement) -> object:
    """Equal for two texts of an op as long as they declare the same resource limits, for the same client API."""
    declared = _declared(target_scope.parsed)
    declared = _wrapped(target_scope.parsed) if declared == () else declared
    if declared == () and (device := _device_on(target_scope.parsed)):
        declared = (device,)
    return api_of(target_scope, None), declared and [(one.limits, api_of(None, one)) for one in declared]


def targets_of(target_scope: Statement | None, default: Target | None) -> tuple[Target, ...]:
    """The nearest `spirv.target_env`, and after it a gpu.module's further targets. Empty if an error hides them."""
    innermost = target_scope
    in_module = False  # a wrapped target is only for finished SPIR-V: other code may yet be rewritten to suit it
    while target_scope:
        parsed = target_scope.parsed
        in_module |= parsed.is_spirv and parsed.key == "module"
        attached = None if in_module else attached_target(target_scope, default, for_conversion=True)
        if attached is not None:
            return attached
        if _may_name_a_target(parsed):
            declared = _declared(parsed)
            if declared == () and in_module:
                declared = _wrapped(parsed)
            if declared != ():
                return tuple(target.owned_by(target_scope) for target in declared or ())
        target_scope = target_scope.block.region.target_scope
    nearest = (in_module and device_target_around(innermost)) or default
    return (nearest,) if nearest else ()


@per_template
def _may_name_a_target(parsed: ParsedOp) -> bool:
    return _declared(parsed) != () or bool(_wrapped(parsed))


def device_target_around(target_scope: Statement | None) -> Target | None:
    """From the nearest `#iree_gpu.target`. Like a preset, it has no text that a fix could edit."""
    while target_scope:
        if device := _device_on(target_scope.parsed):
            return device
        target_scope = target_scope.block.region.target_scope
    return None


@per_template
def _device_on(parsed: ParsedOp) -> Target | None:
    devices = () if parsed.is_spirv else devices_among(parsed.marks)
    return _of_iree_device(devices[0], parsed.dialect) if len(devices) == 1 else None


@lru_cache(maxsize=32)
def _of_iree_device(device: str, dialect: Dialect) -> Target | None:
    name, text = target_env_of(device) or ("", "")
    target = _parsed_or_none(text, dialect) if text else None
    return target and replace(target, written=None, is_advisory=True, device=shortened(name) or "that IREE names")


def attached_target(
    holder: Statement, default: Target | None, for_conversion: bool = False
) -> tuple[Target, ...] | None:
    """The one that the spirv.module gets from --spirv-attach-target, or None. Empty if we cannot tell which.

    `for_conversion`: None also if the conversion does not go by it.
    """
    parsed, pipeline = holder.parsed, pipeline_at(holder)
    if not pipeline or parsed.key not in ("gpu.module", "gpu.launch") or "targets" in parsed.attributes:
        return None
    from spv_lsp.targets.attached import attached_target_text  # few texts have a pipeline

    text = attached_target_text(pipeline, parsed.symbol.name if parsed.symbol else None, parsed.dialect, for_conversion)
    if text is None:
        return None
    attached = _parsed_or_none(text, parsed.dialect) if text else None
    if attached is None:
        return ()
    written = next(iter(attribute_target(holder) or ()), default)  # the client API holds whatever the triple is
    return (replace(attached, is_attached=True, api=attached.api or (written.api if written else None)),)


@lru_cache(maxsize=32)
def _parsed_or_none(text: str, dialect: Dialect) -> Target | None:
    try:
        return parse_target(text, dialect)
    except ValueError:
        return None


def attribute_target(target_scope: Statement | None) -> tuple[Target, ...] | None:
    """The nearest that is written as the attribute spirv.target_env, if any. None if an error hides it."""
    while target_scope:
        parsed = target_scope.parsed
        declared = _declared(parsed)
        if declared is None or f"{parsed.dialect.prefix}.target_env" in parsed.attributes:
            return declared and (declared[0].owned_by(target_scope),)
        target_scope = target_scope.block.region.target_scope
    return ()


def pipeline_at(target_scope: Statement) -> Pipeline | None:
    return target_scope.regions[0].pipeline if target_scope.regions else None


def target_of(target_scope: Statement | None, default: Target | None) -> Target | None:
    """The first of `targets_of`, which is the one that MLIR's passes go by."""
    return next(iter(targets_of(target_scope, default)), None)


def api_of(target_scope: Statement | None, target: Target | None) -> str | None:
    """The client API whose devices code could run on: Vulkan for a shader, OpenCL for a kernel. None if unknown."""
    module = module_of(target_scope)
    model = module.parsed.keyword("memory_model") if module else None
    if model and not (target and target.api in ("Metal", "WebGPU")):
        return "OpenCL" if model == "OpenCL" else "Vulkan"
    if target is None or target.api:
        return target.api if target else None
    sides = [api for name, api in (("Shader", "Vulkan"), ("Kernel", "OpenCL")) if name in target.listed.implied]
    return sides[0] if len(sides) == 1 else None


def module_of(target_scope: Statement | None) -> Statement | None:
    """The nearest `spirv.module`."""
    while target_scope and not (target_scope.parsed.is_spirv and target_scope.parsed.key == "module"):
        target_scope = target_scope.block.region.target_scope
    return target_scope


def requires_of(target_scope: Statement | None) -> Target | None:
    module = module_of(target_scope)
    requires = _required_by(module.parsed) if module else None
    return requires.owned_by(module) if module and requires else None


@per_template
def _required_by(module: ParsedOp) -> Target | None:
    triple = module.attributes.get("vce_triple")
    return Target.of_triple(module.dialect, triple) if isinstance(triple, TripleAttr) else None


def parse_target(text: str, dialect: Dialect) -> Target:
    """The default target that a setting names. Raises ValueError with the reason if it names none."""
    written, prefix = text.strip(), f"#{dialect.prefix}"
    for spelling in ("#spirv.", "#spv."):  # one setting serves files of every release
        written = written.replace(spelling, f"{prefix}.")
    if not written.startswith("#"):
        return _preset(written, dialect)
    if written.startswith(f"{prefix}.vce"):
        written = f"{prefix}.target_env<{written}, {prefix}.resource_limits<>>"
    written = _NAME_LIST.sub(lambda found: _respelt(found[1], dialect), written)
    parsed = parse_template(f"#target = {written}", dialect, {})
    if parsed.errors:
        raise ValueError(parsed.errors[0].message)
    if not isinstance(parsed.value, TargetEnvAttr):
        raise ValueError("expected #spirv.vce<...> or #spirv.target_env<...>")
    return Target.of_attribute(dialect, parsed.value)


def _respelt(names: str, dialect: Dialect) -> str:
    """A setting describes a device, which can have more than one release knows. A misspelling stays, to be reported."""
    kept = []
    for name in names.replace(",", " ").split():
        enum = "Extension" if name.startswith("SPV_") else "Capability"
        is_real = name in ABSORBED_IN or khronos.knows_keyword(enum, name)  # some extensions add nothing to the grammar
        kept.append(khronos.spelling_in(dialect, enum, name) if is_real else name)
    return f"[{', '.join(filter(None, kept))}]"


def _preset(name: str, dialect: Dialect) -> Target:
    from spv_lsp.devices.presets import NAMES, RANGES, preset

    if name not in NAMES:
        kinds = f"#spirv.vce<...>, #spirv.target_env<...> or a preset ({RANGES})"
        raise ValueError(f"expected {kinds}, not '{shortened(name)}'{did_you_mean(closest(name, NAMES))}")
    return replace(Target.of_device(dialect, preset(name)), preset=name)
