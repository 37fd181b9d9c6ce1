"""The table of rules is whole, and each rule that it calls checked stops a module."""

import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from device_files import loaded
from devices.rule_cases import CASES, opencl_device, vulkan_device
from devices.shaders import Shader
from marks import analyse
from rules.vulkan.registry import valid_usage

from spv_lsp.checks.rules import all_codes
from spv_lsp.dialect.releases import RELEASES, borrow
from spv_lsp.reports.module import as_json

TABLE = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
SUBJECTS = "RuntimeSpirv|VkShaderModuleCreateInfo|VkPipelineShaderStageCreateInfo|VkComputePipelineCreateInfo"
OF_OLD_RELEASES = {
    "matrix of NV": Shader("CooperativeMatrixNV", "%x = spirv.Undef : !spirv.NV.coopmatrix<16x16xf32, Subgroup>"),
    "mesh of NV": Shader("MeshShadingNV", stage="MeshNV"),
}


def rows(text, devices, **options):
    (module,) = as_json(analyse(text, devices=devices, **options))["modules"]
    return module["devices"]


def test_every_rule_of_the_registry_has_one_entry():
    in_registry = [match[2] for vuid in valid_usage() if (match := re.fullmatch(rf"VUID-({SUBJECTS})-.*-(\d+)", vuid))]
    listed = Counter(rule for section in TABLE.values() for rules in section.values() for rule in rules.split())
    assert {rule: count for rule, count in listed.items() if rule.isdigit()} == dict.fromkeys(in_registry, 1)


def test_what_is_called_checked_has_a_case_or_a_code():
    assert {*TABLE["checked"], *TABLE["refused"]} - {*CASES, *OF_OLD_RELEASES, *all_codes()} == set()


def test_what_is_called_unspellable_is_in_no_release():
    words = set()
    for dialect in map(borrow, RELEASES):
        enums = (dialect.enums[name] for name in ("ExecutionMode", "ExecutionModel", "StorageClass", "Decoration"))
        words.update(dialect.ops, *(enum.cases for enum in enums))
    assert [word for word in words for pattern in TABLE["unspellable"] if re.search(pattern, word)] == []


@pytest.mark.parametrize("name", CASES)
def test_a_case_stops_only_the_device_that_lacks_what_it_takes(tmp_path, name):
    shader, words, lacking, verdict = CASES[name]
    device = opencl_device if shader.stage == "Kernel" else vulkan_device
    able, other = rows(shader.text(), loaded(tmp_path, device("Able"), device("Other", **lacking or {})))
    reasons = [reason["what"] for reason in other["lacks" if verdict == "no" else "unknown"]]
    assert (other["verdict"], other["runs"]) == (verdict, False)
    assert any(words in reason for reason in reasons), reasons
    if lacking:
        assert (able["verdict"], able["runs"], able["lacks"], able["unknown"]) == ("yes", True, [], [])


@pytest.mark.parametrize("name", OF_OLD_RELEASES)
def test_what_we_read_from_no_export_gets_no_yes(tmp_path, name):
    export = vulkan_device("Able")
    features = {"VkPhysicalDeviceCooperativeMatrixFeaturesNV": {"cooperativeMatrix": True}}
    export["capabilities"]["device"]["features"] |= features
    (row,) = rows(OF_OLD_RELEASES[name].text(), loaded(tmp_path, export), release=17)
    assert (row["verdict"], row["lacks"]) == ("unknown", [])
