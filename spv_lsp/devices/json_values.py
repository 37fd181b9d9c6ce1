"""Take values out of a device's JSON, which programs and people write in more than one way."""

from __future__ import annotations

import json
import re
from typing import Any

from spv_lsp.devices.device import DeviceError
from spv_lsp.dialect.model import Version
from spv_lsp.text.spelling import shortened

Json = dict[str, Any]

_DIGITS = re.compile(r"[0-9]{1,20}")
_VERSION = re.compile(r"([0-9]{1,3})\.([0-9]{1,3})")


def wrong(key: str, value: object, expected: str) -> DeviceError:
    return DeviceError(f"has {shortened(json.dumps(value), 40)} for '{shortened(key)}', where {expected} belongs")


def table(owner: Json, key: str) -> Json:
    """Empty if it is absent. Some exporters write an empty object as [] or null."""
    value = owner.get(key) or {}
    if not isinstance(value, dict):
        raise wrong(key, value, "an object")
    return value


def items(owner: Json, key: str) -> list[Any]:
    """Empty if it is absent."""
    value = owner.get(key) or []
    if not isinstance(value, list):
        raise wrong(key, value, "a list")
    return value


def text(owner: Json, key: str) -> str:
    """Empty if it is absent."""
    value = owner.get(key) or ""
    if not isinstance(value, str):
        raise wrong(key, value, "a string")
    return value


def number(owner: Json, key: str) -> int | None:
    return _whole(key, owner[key]) if owner.get(key) is not None else None


def numbers(owner: Json, key: str) -> tuple[int, ...] | None:
    return tuple(_whole(key, value) for value in items(owner, key)) or None


def _whole(key: str, value: object) -> int:
    if isinstance(value, str) and _DIGITS.fullmatch(value):  # vulkan.gpuinfo.org quotes some numbers
        return int(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 2**64 and value == int(value):
        return int(value)
    raise wrong(key, value, "a whole number")


def versions_in(words: str) -> list[Version]:
    """(1, 0) and (1, 2) for "SPIR-V_1.0 SPIR-V_1.2"."""
    return [(int(major), int(minor)) for major, minor in _VERSION.findall(words)]
