"""The shipped data against its sources. Each test skips where its source is not installed."""

import json
import os
import re

import pytest
from tools import llvm_tool

from spv_lsp.dialect import jsonlines, releases
from spv_lsp.dialect.model import Availability
from spv_lsp.generate.dialect import sources, tablegen
from spv_lsp.generate.spec import grammar, registry
from spv_lsp.spec import files, khronos, vulkan

STALE = "the data is stale: run python -m spv_lsp.generate"
WITH_SOURCES = [release for release in releases.RELEASES if release != releases.TRUNK]


def include_folder(release):
    folder = sources.include_folder(release)
    if not (folder / tablegen.OPS_FILE).is_file():
        pytest.skip(f"the TableGen sources of MLIR {release} are missing: install them, or set MLIR_{release}_INCLUDE")
    return folder


def generated_cpp(release, name):
    return (include_folder(release) / "mlir/Dialect/SPIRV/IR" / name).read_text()


def versions(cpp):
    return [(int(major), int(minor)) for major, minor in re.findall(r"V_(\d)_(\d)", cpp)]


def listed(cpp):
    return tuple(re.findall(r"::(?:Capability|Extension)::(\w+)", cpp))


def shipped_lines(name):
    return jsonlines.shipped(name).splitlines()


@pytest.mark.parametrize("release", [22, 15])
def test_release_data_is_fresh(release):
    include_folder(release)
    llvm_tool("llvm-tblgen", release)
    assert sources.release_data(release).splitlines() == shipped_lines(releases.file_name(release)), STALE
    shipped = {f"{path.parent.name}/{path.name}" for path in (jsonlines.DATA / f"mlir-{release}").iterdir()}
    assert sources.source_data(release) == {name: jsonlines.shipped(name) for name in shipped}, STALE


@pytest.mark.parametrize("release", WITH_SOURCES)
def test_enum_availability_is_what_mlir_compiles(release):
    compiled = {}
    cpp = generated_cpp(release, "SPIRVEnumAvailability.cpp.inc")
    for query, enum, body in re.findall(r" get(\w+)\((\w+) value\) \{\n(.*?)\n\}", cpp, re.DOTALL):
        for case, code in re.findall(r"case \w+::(\w+):(.*)", body):
            compiled.setdefault((enum, case), {})[query] = versions(code)[0] if "Version" in query else listed(code)
    expected = {
        name: Availability(
            of.get("MinVersion"), of.get("MaxVersion"), of.get("Capabilities", ()), of.get("Extensions", ())
        )
        for name, of in compiled.items()
    }
    ours = {
        (enum.name, case.name): case.availability
        for enum in releases.load(release).enums.values()
        for case in enum.cases.values()
        if case.availability != Availability()
    }
    assert len(ours) > 300
    assert ours == expected


@pytest.mark.parametrize("release", WITH_SOURCES)
def test_op_availability_is_what_mlir_compiles(release):
    dialect = releases.load(release)
    classes = re.findall(
        r'class (\w+) : public ::mlir::Op<.*?StringLiteral\("([\w.]+)"\)',
        generated_cpp(release, "SPIRVOps.h.inc"),
        re.DOTALL,
    )
    cpp = generated_cpp(release, "SPIRVOpAvailabilityImpl.inc")
    bodies = {
        (of, query): body for of, query, body in re.findall(r" (\w+)::get(\w+)\(\) \{\n(.*?)\n\}", cpp, re.DOTALL)
    }
    assert {name for _, name in classes} == set(dialect.ops)
    for cpp_class, name in classes:
        op = dialect.ops[name]
        assert ("custom-availability" in op.traits) == ((cpp_class, "Capabilities") not in bodies), name
        if "custom-availability" in op.traits:
            continue
        low, high, capabilities, extensions = parts = [
            bodies[cpp_class, query] for query in ("MinVersion", "MaxVersion", "Capabilities", "Extensions")
        ]
        expected = Availability(versions(low)[0], versions(high)[0], listed(capabilities), listed(extensions))
        assert op.availability == expected, name
        getters = re.findall(r"this->(?:get)?(\w+)\(\)", "".join(parts))
        counted = {
            (attribute.spelling or attribute.name).replace("_", "")
            for attribute in op.attributes.values()
            if attribute.counts
            and any(case.availability != Availability() for case in dialect.enums[attribute.detail].cases.values())
        }
        assert counted == {getter.lower().replace("_", "") for getter in getters}, name


def test_khronos_data_is_fresh():
    if "SPIRV_HEADERS" not in os.environ:
        pytest.skip("set SPIRV_HEADERS to the folder that holds spirv.core.grammar.json")
    assert grammar.khronos_data().splitlines() == files.shipped(khronos.FILE).splitlines(), STALE


def test_vulkan_data_is_fresh():
    installed = pytest.importorskip("vulkan_object").get_vulkan_object().headerVersionComplete
    shipped = files.shipped(vulkan.FILE).splitlines()
    used = json.loads(shipped[0])["registry"]
    if installed != used:  # a new registry comes out every other week, and is no fault of this checkout
        pytest.skip(f"the data is from vulkan-object {used}, but {installed} is installed")
    assert registry.vulkan_data().splitlines() == shipped, STALE
