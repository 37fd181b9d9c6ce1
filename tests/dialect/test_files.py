import argparse
import json
import shutil

import pytest
from marks import analyse
from tools import llvm_tool

from spv_lsp.cli import dialect as command
from spv_lsp.dialect import codec, jsonlines
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.files import read_dialect
from spv_lsp.dialect.model import Relation, TypePattern
from spv_lsp.dialect.source_dialects import source_op
from spv_lsp.generate.dialect import sources, tablegen
from spv_lsp.generate.dialect.checkout import import_dialect
from spv_lsp.generate.dialect.ops import dialect_of
from spv_lsp.spec.summaries import summary

SHIPPED = jsonlines.shipped("mlir-22.jsonl")
HEADER, _, BODY = SHIPPED.partition("\n")

NEW_CAPABILITY = """
def SPIRV_C_WarpDrive : I32EnumAttrCase<"WarpDrive", 9001> {
  list<I32EnumAttrCase> implies = [SPIRV_C_Shader];
}
"""
NEW_OP = """
def SPIRV_EngageOp : SPIRV_Op<"Engage", [AllTypesMatch<["speed", "result"]>, PredOpTrait<"odd", CPred<"odd()">>]> {
  let summary = "Goes faster.";
  let description = [{
    Much *faster*.
  }];
  let availability = [MinVersion<SPIRV_V_1_4>, Capability<[SPIRV_C_WarpDrive]>];
  let arguments = (ins SPIRV_Float:$speed, Type<CPred<"isDilithium($_self)">>:$fuel);
  let results = (outs SPIRV_Float:$result);
  let assemblyFormat = "operands attr-dict `:` type($speed) `,` type($fuel)";
}
"""
OP_WITH_OLD_CAPABILITY = """
def SPIRV_DockOp : SPIRV_Op<"Dock", []> {
  let availability = [MinVersion<SPIRV_V_1_3>, Capability<[SPIRV_C_Int64]>];
  let assemblyFormat = "attr-dict";
}
"""
NEW_MATH_OP = """
def Math_SigmoidOp : Math_FloatUnaryOp<"sigmoid"> { let summary = "Squashes a float."; }
"""
KERNEL = """
    func.func @f(%x: f32, %n: i32) attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<>}} {{
      %y = {}
      return
    }}
"""


def run(*arguments):
    parser = argparse.ArgumentParser()
    command.register(parser.add_subparsers())
    args = parser.parse_args(["dialect", "import", *map(str, arguments)])
    return args.run(args)


def with_header(body=BODY, **changes):
    return json.dumps(json.loads(HEADER) | {"checksum": codec.checksum(body)} | changes) + "\n" + body


def installed_include(release):
    llvm_tool("llvm-tblgen", release)
    if not (sources.include_folder(release) / tablegen.OPS_FILE).is_file():
        pytest.skip(f"the TableGen sources of MLIR {release} are missing")
    return sources.include_folder(release)


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    """A checkout of 22 with one capability, two ops of SPIR-V and one of math more."""
    source = installed_include(22)
    root = tmp_path_factory.mktemp("llvm-project")
    include = root / "mlir/include"
    for file in (source / "mlir").rglob("*.td"):
        copy = include / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    base = (include / tablegen.OPS_FILE).with_name("SPIRVBase.td")
    before, marker, after = base.read_text().partition("def SPIRV_CapabilityAttr")
    base.write_text(before + NEW_CAPABILITY + marker + after.replace("[", "[SPIRV_C_WarpDrive,", 1))
    with (include / tablegen.OPS_FILE).open("a") as ops:
        ops.write(NEW_OP + OP_WITH_OLD_CAPABILITY)
    with (include / "mlir/Dialect/Math/IR/MathOps.td").open("a") as ops:
        ops.write(NEW_MATH_OP)
    return root


@pytest.fixture(scope="module")
def imported(fork):
    assert run(fork, "-o", fork / "fork.jsonl", "--tblgen", llvm_tool("llvm-tblgen")) == 0
    return fork / "fork.jsonl"


@pytest.fixture(scope="module")
def dump(fork):
    return tablegen.run_tblgen(llvm_tool("llvm-tblgen"), fork / "mlir/include")


def test_a_fork_keeps_its_op_capability_and_documentation(imported):
    dialect = read_dialect(imported)
    assert (dialect.release, dialect.imported, len(dialect.ops)) == (22, True, 308)
    assert dialect.enums["Capability"].cases["WarpDrive"].implies == ("Shader",)
    op = dialect.ops["spirv.Engage"]
    assert (op.availability.min_version, op.availability.capabilities) == ((1, 4), ("WarpDrive",))
    assert op.documentation == "Goes faster.\n\nMuch *faster*."
    assert summary(op) == "Goes faster."


def test_what_a_forks_op_needs_is_held_against_requires(imported):
    def messages(triple):
        text = f"""spirv.module Logical GLSL450 requires #spirv.vce<{triple}, []> {{
          spirv.func @f() "None" {{
            spirv.Dock
            spirv.Return
          }}
        }}"""
        return [found.message for found in analyse(text, dialect=read_dialect(imported)).diagnostics()]

    assert messages("v1.0, [Shader]") == [
        "spirv.Dock needs SPIR-V 1.3 or newer, but 'requires' has 1.0",
        "spirv.Dock needs the capability Int64, which 'requires' lacks",
    ]
    assert messages("v1.3, [Shader, Int64]") == []


def test_what_is_not_understood_of_a_fork_goes_unchecked(imported):
    op = read_dialect(imported).ops["spirv.Engage"]
    assert [value.constraint for value in op.operands] == [(TypePattern("float", (16, 32, 64)),), (TypePattern("any"),)]
    assert op.relations == (Relation("same-type", ("speed", "result")),)


def codes(op, dialect):
    return [found.code for found in analyse(KERNEL.format(op), dialect=dialect).diagnostics()]


def test_a_forks_source_dialects_are_checked_as_it_declares_them(imported):
    dialect = read_dialect(imported)
    assert summary(source_op(dialect, "math.sigmoid")) == "Squashes a float."
    assert codes("math.sigmoid %x : f32", dialect) == []
    assert codes("math.sigmoid %n : i32", dialect) == ["type-not-allowed"]
    assert codes("math.sigmod %x : f32", dialect) == ["unknown-op"]
    assert codes("arith.select %x, %x : f32", dialect) == ["syntax-error"]


def test_a_file_without_source_dialects_gives_types_but_raises_no_alarm_about_them(tmp_path):
    """The first release of spv-lsp wrote such files."""
    (tmp_path / "stored.jsonl").write_text(with_header(imported=True))
    dialect = read_dialect(tmp_path / "stored.jsonl")
    assert (len(dialect.ops), dialect.sources) == (306, {})
    for op in ("math.sigmoid %x : f32", "math.sqrt precisely %x : f32", "math.sqrt %n : i32"):
        assert codes(op, dialect) == []
    assert codes("math.sqrt %n : f32", dialect) == ["type-mismatch"]


def test_a_stored_format_that_cannot_be_read_leaves_its_op_unchecked(tmp_path):
    body = BODY.replace('"key":"Undef","format":"', '"key":"Undef","format":"& ')
    (tmp_path / "stored.jsonl").write_text(with_header(body, imported=True))
    assert body != BODY
    assert codes("spirv.Undef & : f32", read_dialect(tmp_path / "stored.jsonl")) == []


def test_a_shipped_release_must_be_understood_in_full(dump):
    with pytest.raises(DialectError, match="does not know the predicate isDilithium"):
        dialect_of(tablegen.Records(dump, strict=True), 22)


def test_a_format_that_cannot_be_read_names_its_op(dump):
    changed = dump | {"SPIRV_EngageOp": dump["SPIRV_EngageOp"] | {"assemblyFormat": "operands & attr-dict"}}
    with pytest.raises(DialectError, match=r"spirv\.Engage: cannot read the assembly format .* at '& attr-dict'"):
        dialect_of(tablegen.Records(changed, strict=False), 22)


def test_a_json_dump_gives_the_same_ops(dump, imported, tmp_path, capsys):
    (tmp_path / "dump.json").write_text(json.dumps(dump))
    assert run(tmp_path / "dump.json") == 0
    from_dump, from_checkout = jsonlines.index(capsys.readouterr().out), jsonlines.index(imported.read_text())
    assert all(from_dump[kind] == from_checkout[kind] for kind in ("op", "enum", "record"))
    assert run(tmp_path / "dump.json", "-o", tmp_path / "dump.json") == 2
    assert "is the input" in capsys.readouterr().err


def test_an_old_install_resembles_its_own_release():
    dialect = codec.decode(import_dialect(installed_include(15), llvm_tool("llvm-tblgen", 15)))
    assert (dialect.release, dialect.prefix) == (15, "spv")


@pytest.mark.parametrize(
    "content",
    [SHIPPED, SHIPPED.replace("\n", "\r\n"), "\ufeff" + SHIPPED, with_header(BODY + '{"novelty":"x"}\n', more=1)],
    ids=["plain", "crlf", "byte-order-mark", "unknown-rows-and-keys"],
)
def test_files_that_are_read(tmp_path, content):
    (tmp_path / "d.jsonl").write_bytes(content.encode())
    assert len(read_dialect(tmp_path / "d.jsonl").ops) == 306


REFUSED = {
    "empty": ("", "not a dialect file"),
    "other-json": ("[1]\n", "not a dialect file"),
    "binary": ("\0\x7f" * 99, "not a dialect file"),
    "newer-format": (with_header(version=2), "newer format version 2"),
    "newer-release": (with_header(release=99), "builds on MLIR 99"),
    "bad-release": (with_header(release="22"), "header is not valid"),
    "cut": (SHIPPED[: SHIPPED.rindex('{"op"')], "cut short or changed"),
    "edited": (SHIPPED.replace('"Scope"', '"Scop"', 1), "cut short or changed"),
    "bad-row": (with_header(BODY + '{"op":"spirv.X"}\n'), "a row is not valid"),
    "no-rows": (with_header(""), "holds no ops"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_files_that_are_refused(tmp_path, case):
    content, message = REFUSED[case]
    (tmp_path / "d.jsonl").write_text(content)
    with pytest.raises(DialectError, match=rf"d\.jsonl .*{message}"):
        read_dialect(tmp_path / "d.jsonl")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(DialectError, match=r"gone\.jsonl: No such file"):
        read_dialect(tmp_path / "gone.jsonl")
    with pytest.raises(DialectError, match="not a regular file"):
        read_dialect(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone"], "gone does not exist"),
        (["empty"], "is no llvm-project checkout or install"),
        (["text.json"], "is not a JSON dump"),
        (["other.json"], "no op of the SPIR-V dialect"),
        (["odd.json"], "not laid out as MLIR's are"),
        (["install", "--tblgen", "./no-tblgen"], "cannot run ./no-tblgen"),
    ],
)
def test_a_failed_import_says_why_in_one_line_and_writes_nothing(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.json").write_text("hello")
    (tmp_path / "other.json").write_text('{"!instanceof": {}}')
    (tmp_path / "odd.json").write_text('{"!instanceof": {"Op": ["Gone"]}}')
    ops = tmp_path / "install/include" / tablegen.OPS_FILE
    ops.parent.mkdir(parents=True)
    ops.touch()
    assert run(*arguments, "-o", "out.jsonl") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out.jsonl").exists()


def test_an_error_of_tblgen_is_passed_on(tmp_path):
    ops = tmp_path / tablegen.OPS_FILE
    ops.parent.mkdir(parents=True)
    ops.write_text("def Broken : Nothing;\n")
    with pytest.raises(DialectError, match=r"SPIRVOps\.td:1:\d+: error"):
        import_dialect(tmp_path, llvm_tool("llvm-tblgen"))
