import re

import pytest

from spv_lsp.dialect import codec, jsonlines
from spv_lsp.dialect.model import Availability, ParameterSpec, Relation, TypePattern
from spv_lsp.dialect.releases import NEWEST, RELEASES, SUPPORTED, file_name, load

every_release = pytest.mark.parametrize("release", RELEASES)
DERIVED = {"pointee-of", "element-of", "bool-like", "image-of", "sampled-type-of"}


def op(key, release=NEWEST):
    return next(op for op in load(release).ops.values() if op.key == key)


def test_sizes_of_22():
    dialect = load(22)
    assert len(dialect.ops) == 306
    assert sum(op.format is None for op in dialect.ops.values()) == 30
    assert len(dialect.enums["Capability"].cases) == 210
    assert len(dialect.enums["Extension"].cases) == 107


def test_18_is_supported_without_data_of_its_own():
    assert 18 in SUPPORTED
    assert load(18).ops.keys() == load(17).ops.keys() | load(19).ops.keys()
    with pytest.raises(ValueError, match="no data for MLIR 14"):
        load(14)


def test_an_op_and_its_enum_attributes():
    add = op("GroupNonUniformFAdd")
    capabilities = ("GroupNonUniformArithmetic", "GroupNonUniformClustered", "GroupNonUniformPartitionedNV")
    assert add.availability == Availability((1, 3), (1, 6), capabilities)
    assert [(a.name, a.detail, a.counts) for a in add.attributes.values()] == [
        ("execution_scope", "Scope", True),
        ("group_operation", "GroupOperation", True),
    ]
    assert [(value.name, value.arity) for value in add.operands] == [("value", "one"), ("cluster_size", "optional")]
    assert not op("Load").attributes["memory_access"].counts


def test_type_constraints():
    floats = TypePattern("float", (16, 32, 64))
    assert op("FAdd").results[0].constraint == (
        floats,
        TypePattern("vector", lengths=(2, 3, 4, 8, 16), elements=(floats,), fixed_length=True),
        TypePattern("coopmatrix", elements=(floats,)),
    )
    word = TypePattern("int", (32,), ("i", "ui"))
    assert op("GroupNonUniformBallotFindLSB").operands[0].constraint[0].lengths == (4,)
    assert op("EXT.SetMeshOutputs").operands[0].constraint == (word,)
    assert op("BranchConditional").operands[0].fixed_type == "i1"


def test_relations():
    assert Relation("bool-like", ("operand1", "result")) in op("IEqual").relations
    assert Relation("pointee-of", ("pointer", "value")) in op("AtomicIAdd").relations
    assert op("ImageFetch").relations == (
        Relation("image-is-not", ("image",), ("Dim", "Cube")),
        Relation("image-is", ("image",), ("ImageSamplerUseInfo", "NeedSampler")),
        Relation("matches-sampled-type", ("image", "result")),
    )


def test_enums_and_keyed_attributes():
    enums = load(22).enums
    assert enums["Capability"].cases["Geometry"].implies == ("Shader",)
    assert enums["StorageClass"].cases["StorageBuffer"].value == 12
    assert enums["Version"].cases["v1.3"].value == 3
    assert (
        ParameterSpec("max_compute_workgroup_size", "array", True, default=(128, 128, 64))
        in (load(22).records["resource_limits"])
    )


def test_older_names_are_filed_under_the_newest():
    assert load(15).ops["spv.SubgroupBallotKHR"].key == "KHR.SubgroupBallot"
    assert op("mlir.yield", 15).parents == ("SpecConstantOperation",)
    gather = op("ImageDrefGather", 20)
    assert gather.format.startswith("$sampled_image ")
    assert gather.attributes["image_operands"].spelling == "imageoperands"


@every_release
def test_an_op_has_no_name_that_it_lacks_in_the_newest_release_that_has_it(release):
    def names(op):
        return {*(value.name for value in op.operands + op.results), *op.attributes}

    newest = {op.key: op for release in RELEASES for op in load(release).ops.values()}
    assert {op.key for op in load(release).ops.values() if names(op) - names(newest[op.key])} == set()


@every_release
def test_bit_enums_are_marked(release):
    enums = load(release).enums
    assert enums["MemorySemantics"].is_bits
    assert not enums["Scope"].is_bits


@every_release
def test_every_type_that_a_format_leaves_out_can_be_inferred(release):
    for op in load(release).ops.values():
        if op.format is None:
            continue
        known = {value.name for value in op.operands + op.results if value.fixed_type}
        for arguments in re.findall(r"type\(([^()]*)\)", op.format):
            for word in re.findall(r"\$?\w+", arguments):
                group = {"operands": op.operands, "results": op.results}.get(word)
                known |= {word[1:]} if group is None else {value.name for value in group}
        if op.successors:  # a successor's arguments come with their types
            known |= {value.name for value in op.operands if value.arity != "one"}
        for relation in op.relations * len(op.relations):
            if relation.kind == "same-type" and known & set(relation.names):
                known |= set(relation.names)
            elif relation.kind in DERIVED and relation.names[0] in known:
                known.add(relation.names[1])
        assert {value.name for value in op.operands + op.results} <= known, op.name


@every_release
def test_decoding_loses_nothing(release):
    assert codec.encode(load(release)).splitlines() == jsonlines.shipped(file_name(release)).splitlines()


@every_release
def test_no_upstream_prose_ships(release):
    assert [op.name for op in load(release).ops.values() if op.documentation] == []
