"""One line on each type, attribute and key of the dialect, and how a type or attribute is written."""

from __future__ import annotations

from spv_lsp.dialect.model import Dialect, EnumSpec
from spv_lsp.syntax.reader import with_article
from spv_lsp.syntax.values.spirv_types import type_syntaxes

TYPES = {
    "ptr": "A pointer into one storage class.",
    "array": "An array of a fixed length, with an optional stride in bytes: 8 x f32, stride=4.",
    "rtarray": "An array of run-time length, the last member of a buffer's struct. With a stride: f32, stride=4.",
    "struct": "A struct. Each member may have an offset and decorations: f32 [0, NonWritable].",
    "matrix": "A matrix of 2 to 4 columns, each a vector of floats.",
    "image": "An image: a texture, a storage image or a texel buffer.",
    "sampled_image": "An image combined with a sampler.",
    "coopmatrix": "A matrix whose elements are spread over the invocations of a scope.",
    "NV.coopmatrix": "NVIDIA's matrix whose elements are spread over the invocations of a scope.",
    "jointmatrix": "Intel's matrix whose elements are spread over the invocations of a scope.",
    "sampler": "How an image is filtered and addressed. spirv.SampledImage joins it to an image.",
    "named_barrier": "A barrier for a set number of subgroups, made by spirv.NamedBarrierInitialize.",
    "arm.tensor": "A tensor, as the ops of a graph take and give it.",
}

_ATTRIBUTES = {
    "target_env": "What the device offers: a triple, who made it, and its resource limits.",
    "vce": "A triple: a SPIR-V version, capabilities and extensions.",
    "resource_limits": "The limits of a device. A key that is left out has its default.",
    "entry_point_abi": "Makes a function an entry point, and gives its workgroup and subgroup size.",
    "interface_var_abi": "Where an argument of an entry point is bound: its descriptor set and binding.",
    "linkage_attributes": "The name under which a function or variable is imported or exported.",
    "coop_matrix_props_khr": "One combination of sizes and types that the device can multiply as cooperative matrices.",
    "coop_matrix_props_nv": "One combination of sizes and types for NVIDIA's cooperative matrices.",
    "cache_control_load_intel": "How loads through a pointer use one level of the cache.",
    "cache_control_store_intel": "How stores through a pointer use one level of the cache.",
}

_BODIES = {
    "target_env": "triple (, api=client-api)? (, vendor:device-type:id)?, resource-limits",
    "vce": "version, [capabilities], [extensions]",
    "interface_var_abi": "(set, binding) (, storage-class)?",
}

_KEYS = {
    "max_compute_shared_memory_size": "The most bytes of Workgroup storage that one workgroup may use.",
    "max_compute_workgroup_invocations": "The most invocations in one workgroup.",
    "max_compute_workgroup_size": "The largest workgroup in x, y and z.",
    "subgroup_size": "The number of invocations in a subgroup.",
    "min_subgroup_size": "The smallest subgroup size that an entry point may ask for.",
    "max_subgroup_size": "The largest subgroup size that an entry point may ask for.",
    "cooperative_matrix_properties_khr": "The cooperative matrix products that the device supports.",
    "cooperative_matrix_properties_nv": "The NVIDIA cooperative matrix products that the device supports.",
    "workgroup_size": "The number of invocations in a workgroup, in x, y and z.",
    "local_size": "The number of invocations in a workgroup, in x, y and z.",
    "target_width": "The bit width to which the float controls apply.",
}


def enum_with_mnemonic(mnemonic: str, dialect: Dialect) -> EnumSpec | None:
    return next((enum for enum in dialect.enums.values() if enum.mnemonic == mnemonic), None)


def type_usage(mnemonic: str, dialect: Dialect) -> str:
    usage = type_syntaxes(dialect)[mnemonic].usage
    return f"!{dialect.prefix}.{mnemonic}<{usage}>" if usage else f"!{dialect.prefix}.{mnemonic}"


def attribute_usage(mnemonic: str, dialect: Dialect) -> str:
    enum = None if mnemonic in _BODIES or mnemonic in dialect.records else enum_with_mnemonic(mnemonic, dialect)
    body = enum.noun.replace(" ", "-") if enum else _BODIES.get(mnemonic, "key = value, ...")
    return f"#{dialect.prefix}.{mnemonic}<{body}>"


def attribute_summary(mnemonic: str, dialect: Dialect) -> str:
    enum = None if mnemonic in _ATTRIBUTES else enum_with_mnemonic(mnemonic, dialect)
    return f"Holds {with_article(enum.noun)}." if enum else _ATTRIBUTES.get(mnemonic, "")


def key_summary(key: str, record: str | None, dialect: Dialect) -> str:
    """`record` is the mnemonic of the attribute that has the key; None for a dictionary."""
    if record is None:
        prefix, _, mnemonic = key.partition(".")
        return _ATTRIBUTES.get(mnemonic, "") if prefix == dialect.prefix else ""
    default = next((parameter.default for parameter in dialect.records.get(record, ()) if parameter.name == key), None)
    shown = list(default) if isinstance(default, tuple) else default
    return " ".join(filter(None, [_KEYS.get(key), None if default is None else f"Default: {shown}."]))
