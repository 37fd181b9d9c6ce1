import pytest

from spv_lsp.dialect.releases import RELEASES, load
from spv_lsp.spec import khronos


def test_instructions():
    ballot = khronos.instruction("OpGroupNonUniformBallot")
    assert (ballot.value, ballot.version, ballot.capabilities) == (339, (1, 3), ("GroupNonUniformBallot",))
    assert [parameter.kind for parameter in ballot.parameters] == ["IdScope", "IdRef"]
    assert khronos.instruction("OpAtomicCompareExchangeWeak").last_version == (1, 3)
    older = khronos.instruction("OpSubgroupBallotKHR")
    assert (older.version, older.extensions) == (None, ("SPV_KHR_shader_ballot",))
    assert khronos.instruction("OpSDotKHR") is khronos.instruction("OpSDot")
    assert khronos.instruction("OpNoSuchThing") is None


def test_extended_instructions():
    assert khronos.instruction_of(load(22).ops["spirv.GL.Exp"]).name == "Exp"
    assert khronos.extended_instruction("GLSL.std.450", 76).capabilities == ("InterpolationFunction",)
    assert khronos.extended_instruction("NonSemantic.Mine", 1) is None


def test_parameters_of_modes_and_decorations():
    assert [one.kind for one in khronos.enumerant("ExecutionMode", "LocalSize").parameters] == ["LiteralInteger"] * 3
    assert [one.kind for one in khronos.enumerant("Decoration", "BuiltIn").parameters] == ["BuiltIn"]
    assert [one.arity for one in khronos.enumerant("Decoration", "BankBitsINTEL").parameters] == ["variadic"]


@pytest.mark.parametrize(
    ("enum", "in_mlir", "official"),
    [
        ("Dim", "Dim1D", "1D"),
        ("Capability", "Bfloat16ConversionINTEL", "BFloat16ConversionINTEL"),
        ("Capability", "StorageUniform16", "UniformAndStorageBuffer16BitAccess"),
        ("CooperativeMatrixUseKHR", "MatrixAcc", "MatrixAccumulatorKHR"),
        ("Capability", "FloatControls2", "FloatControls2"),
    ],
)
def test_lookups_take_either_spelling_and_return_mlirs(enum, in_mlir, official):
    entry = khronos.enumerant(enum, official)
    assert entry is khronos.enumerant(enum, in_mlir)
    assert (entry.name, entry.khronos_name) == (in_mlir, official)
    assert khronos.enumerants(enum).count(entry) == 1


def test_required_capabilities_use_mlirs_spelling():
    assert khronos.instruction("OpConvertFToBF16INTEL").capabilities == ("Bfloat16ConversionINTEL",)


def test_spelling_in_a_release():
    assert khronos.spelling_in(load(15), "Capability", "DotProduct") == "DotProductKHR"
    assert khronos.spelling_in(load(22), "Capability", "DotProductKHR") == "DotProduct"
    assert khronos.spelling_in(load(22), "Extension", "SPV_KHR_multiview") == "SPV_KHR_multiview"
    assert khronos.spelling_in(load(15), "Capability", "CooperativeMatrixKHR") is None


def test_implication_is_transitive():
    assert khronos.implied_capabilities("GeometryStreams") == {"Geometry", "Shader", "Matrix"}
    assert khronos.implied_capabilities("Nonsense") == set()


def test_absorbed_extensions():
    assert khronos.absorbed_in("SPV_KHR_storage_buffer_storage_class") == (1, 3)
    assert khronos.absorbed_in("SPV_KHR_8bit_storage") == (1, 5)
    assert khronos.absorbed_in("SPV_KHR_shader_ballot") is None


@pytest.mark.parametrize("name", ["spirv.QuantizeToF16", "spirv.KHR.ReadClock", "spirv.GL.Atan2", "spirv.CL.cbrt"])
def test_ops_that_only_khronos_knows(name):
    assert name not in load(22).ops
    assert khronos.instruction_named(name)
    assert khronos.instruction_named(name + "x") is None


def test_keywords_that_only_khronos_knows():
    assert khronos.knows_keyword("Capability", "Float8EXT")
    assert khronos.knows_keyword("Extension", "SPV_EXT_float8")
    assert not khronos.knows_keyword("StorageClass", "Float8EXT")
    assert not khronos.knows_keyword("Vendor", "AMD")


@pytest.mark.parametrize("release", RELEASES)
def test_every_op_and_keyword_of_mlir_joins(release):
    dialect = load(release)
    ops = [op.key for op in dialect.ops.values() if (op.instruction or op.extended) and not khronos.instruction_of(op)]
    keywords = [
        case.name
        for enum in dialect.enums.values()
        if khronos.enumerants(enum.name)
        for case in enum.cases.values()
        if getattr(khronos.enumerant(enum.name, case.name), "value", None) != case.value
    ]
    # Intel's joint matrices never entered the grammar, and weak linkage is newer than it.
    assert [name for name in ops + keywords if "JointMatrix" not in name and not name.startswith("Weak")] == []
