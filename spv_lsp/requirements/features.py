"""What code can ask of a device that no capability expresses.

Int64Atomics, for example, stands for three of Vulkan's features: one each for buffers, shared memory and images.
"""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.devices.device import Api, MatrixShape
from spv_lsp.text.span import Span


class FeatureRequirement(NamedTuple):
    api: Api
    feature: str  # "shaderSubgroupExtendedTypes", or a flag of a mask, as `device.flag_of` spells it
    refines: str | None = None  # a device that lacks this capability or feature has been told so, and is not told twice
    extension: str | None = None  # the one that brings the feature, unless the capability does
    unless_subgroup_size: int | None = None  # a device that always has this size does without the feature


class MatrixRequirement(NamedTuple):
    """A cooperative matrix, or a product of them. None stands for any. Signs of integers are left out."""

    scope: str
    m: int | None = None
    n: int | None = None
    k: int | None = None
    a: str | None = None
    b: str | None = None
    c: str | None = None
    result: str | None = None
    accumulator: str | None = None  # either of the last two
    api: Api = "Vulkan"
    refines: str = "CooperativeMatrixKHR"

    def fits(self, shape: MatrixShape) -> bool:
        a, b, c, result = (signless(element) for element in (shape.a, shape.b, shape.c, shape.result))
        offered = (shape.scope, shape.m, shape.n, shape.k, a, b, c, result)
        is_alike = all(wanted in (None, has) for wanted, has in zip(self, offered, strict=False))
        return is_alike and self.accumulator in (None, c, result)


class UntoldRequirement(NamedTuple):
    """One that we read from no export. It makes the verdict of every device with the capability unknown."""

    reason: str
    refines: str
    api: Api = "Vulkan"


class FeatureUse(NamedTuple):
    requirement: FeatureRequirement | MatrixRequirement | UntoldRequirement
    subject: str  # starts a message
    span: Span


def signless(element: str) -> str:
    return element[1:] if element.startswith(("si", "ui")) else element
