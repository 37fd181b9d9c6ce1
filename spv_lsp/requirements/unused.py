"""Find the items of a `requires` triple that nothing needs."""

from __future__ import annotations

import re
from collections.abc import Collection

from spv_lsp.spec import khronos
from spv_lsp.targets.requirement import Requirement
from spv_lsp.targets.triple import Triple

# These lift a restriction or change a meaning, so no op, keyword or type shows whether a module relies on them.
_is_unobservable = re.compile(
    r"""\w+Indexing\w*|VariablePointers\w*|RuntimeDescriptorArray|StorageImage\w+WithoutFormat|C(lip|ull)Distance
    |\w+PointSize|Image(Basic|ReadWrite|Mipmap)|Float16Buffer|WorkgroupMemoryExplicitLayout\w+|MultiViewport
    |Shader(Layer|ViewportIndex\w*)|\w*Shading\w*|Denorm\w+|RoundingMode\w+|SignedZeroInfNanPreserve
    |SPV_AMD_\w+|SPV_GOOGLE_\w+|SPV_KHR_non_semantic_info|SPV_KHR_physical_storage_buffer""",
    re.VERBOSE,
).fullmatch


def is_unobservable(name: str) -> bool:
    """Whether we cannot tell that a capability or an extension is unused."""
    return bool(_is_unobservable(name)) or not khronos.knows_keyword(
        "Extension" if name.startswith("SPV_") else "Capability", name
    )


def unused_items(triple: Triple, requirements: Collection[Requirement]) -> set[str]:
    """Those that can all go at once. What some need names stays, even where another item would do as well."""
    named = {name for requirement in requirements for name in requirement.names}
    kept = {name for name in triple.capabilities if name in named or is_unobservable(name)}
    met = [
        requirement for requirement in requirements if requirement.kind == "capability" and triple.meets(requirement)
    ]
    rest = triple
    for name in triple.capabilities:
        if name not in kept and all(map(rest.without(name).meets, met)):
            rest = rest.without(name)
    for name in triple.capabilities:
        entry = khronos.enumerant("Capability", name)
        named.update(entry.extensions if entry else ())
    unused = {name for name in triple.capabilities if name not in rest.implied}
    return unused | {name for name in triple.extensions if name not in named and not is_unobservable(name)}
