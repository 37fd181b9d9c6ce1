"""The language server: the only layer that knows LSP. Internal."""

from functools import partial

import attrs

# lsprotocol defines over 500 classes, which takes nearly half of the server's start. Half of that goes to compiling a
# `__repr__` and an `__eq__` for each, and neither we nor pygls use them. Positions and ranges bring their own.
_define = attrs.define
attrs.define = partial(_define, repr=False, eq=False)
try:
    import lsprotocol.types  # noqa: F401
finally:
    attrs.define = _define
