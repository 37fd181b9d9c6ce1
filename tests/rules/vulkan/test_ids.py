"""The ids of the Vulkan rules that we cite."""

from rules.vulkan.registry import valid_usage

from spv_lsp.checks.rules import all_codes


def test_every_id_is_in_the_registry():
    cited = {(code.name, rule) for code in all_codes().values() for rule in code.spec if rule.startswith("VUID-")}
    assert len(cited) > 100
    assert {(name, rule) for name, rule in cited if rule not in valid_usage()} == set()
