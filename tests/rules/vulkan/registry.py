"""The text of Vulkan's rules, from validusage.json of the Vulkan registry."""

import html
import json
import os
import re
from functools import cache
from pathlib import Path

import pytest


@cache
def valid_usage():
    """By VUID."""
    path = Path(os.environ.get("VULKAN_REGISTRY", "")) / "validusage.json"
    if not path.exists():
        pytest.skip("validusage.json is missing; set VULKAN_REGISTRY to its folder")
    subjects = json.loads(path.read_text(encoding="utf-8"))["validation"].values()
    rules = (rule for subject in subjects for rules in subject.values() for rule in rules)
    return {rule["vuid"]: html.unescape(re.sub(r"<[^>]+>", "", rule["text"])) for rule in rules}
