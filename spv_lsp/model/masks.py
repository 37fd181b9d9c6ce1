"""An op rule runs once for all ops that differ only in their symbols' names or their constants' digits.

A rule that lets such a name or number decide would be right for the first op, and silently wrong for the others. So
reading one raises. A context rule runs for each statement, and may read both.
"""

from __future__ import annotations


class MaskedError(Exception):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is masked in an op rule; read it from the statement, in a context rule")


class MaskedName(str):
    """A symbol's name while op rules run. It can be shown in a message, and compared with the op's other names."""

    is_masked = True  # until the rules have run, since what they found may keep the name

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str) and not isinstance(other, MaskedName):
            self._refuse_if_masked()
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __getattribute__(self, name: str) -> object:
        if name in _STRING_METHODS:
            self._refuse_if_masked()
        return super().__getattribute__(name)

    def _refuse_if_masked(self) -> None:
        if self.is_masked:
            raise MaskedError("a symbol's name")


_STRING_METHODS = frozenset(name for name in vars(str) if not name.startswith("_"))
