"""The codes of the parser, and those about a whole file or its settings."""

from __future__ import annotations

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

SYNTAX_ERROR = Code(
    "syntax-error",
    Severity.ERROR,
    """The text does not follow the op's syntax, or a bracket has no partner. The message says what could stand there.
    Many ops have changed their syntax between releases of MLIR, so check which release the file is read as.""",
    spec=["MLIR"],
)
UNKNOWN_OP = Code(
    "unknown-op",
    Severity.ERROR,
    "This release of the dialect has no such op. In generic form, which MLIR accepts until it serializes the op, it "
    "is a warning. Of other dialects, only gpu, arith and the like are known, in code that is bound for SPIR-V.",
    spec=["SPIR-V dialect"],
)
UNKNOWN_TYPE = Code(
    "unknown-type",
    Severity.ERROR,
    "The name is neither a builtin type nor one of this release of the dialect.",
    spec=["SPIR-V dialect"],
)
UNKNOWN_ATTRIBUTE = Code(
    "unknown-attribute",
    Severity.ERROR,
    "This release of the dialect has no such attribute.",
    spec=["SPIR-V dialect"],
)
UNKNOWN_KEY = Code(
    "unknown-key",
    Severity.ERROR,
    "An attribute that is written as `<key = value, ...>` takes only the keys that its release defines.",
    spec=["SPIR-V dialect"],
)
UNKNOWN_KEYWORD = Code(
    "unknown-keyword",
    Severity.ERROR,
    """The word is not one of those that can stand here, such as a scope, a memory model or an execution mode. Keywords
    are case-sensitive, and MLIR lacks some that the specification has.""",
    spec=["SPIR-V dialect"],
)
UNKNOWN_VERSION = Code(
    "unknown-version",
    Severity.ERROR,
    "A triple starts with a version of SPIR-V that MLIR knows, written with a `v`.",
    spec=["SPIR-V dialect"],
)
UNKNOWN_CAPABILITY = Code(
    "unknown-capability",
    Severity.ERROR,
    """This release of MLIR has no capability with that name. Until it is mended, the triple counts as allowing every
    capability, so that one slip gives one diagnostic.""",
    spec=["SPIR-V dialect"],
)
UNKNOWN_EXTENSION = Code(
    "unknown-extension",
    Severity.ERROR,
    "This release of MLIR has no extension with that name. A triple lists SPIR-V's extensions, not Vulkan's.",
    spec=["SPIR-V dialect"],
)
UNKNOWN_STORAGE_CLASS = Code(
    "unknown-storage-class",
    Severity.ERROR,
    "This release of MLIR has no storage class with that name.",
    spec=["SPIR-V dialect"],
)
UNKNOWN_VENDOR = Code(
    "unknown-vendor",
    Severity.ERROR,
    "A target may name its vendor, from a fixed list. Write `Unknown` for any other, or leave it out.",
    spec=["SPIR-V dialect"],
)
UNKNOWN_DEVICE_TYPE = Code(
    "unknown-device-type",
    Severity.ERROR,
    "A target may name the type of its device after the vendor, from a fixed list.",
    spec=["SPIR-V dialect"],
)
DUPLICATE_ATTRIBUTE = Code(
    "duplicate-attribute",
    Severity.ERROR,
    "An op or a dictionary gives the same attribute twice.",
    spec=["MLIR"],
)
INVALID_TYPE = Code(
    "invalid-type",
    Severity.ERROR,
    """The type is well spelt, but cannot exist, or is not of the kind that the op's syntax needs. SPIR-V's types hold
    only SPIR-V's types, for example, and an array cannot be empty.""",
    spec=["SPIR-V dialect"],
)
INVALID_LITERAL = Code(
    "invalid-literal",
    Severity.ERROR,
    """A number does not fit its type, or the elements of a `dense` literal do not fit its shape. A float needs a
    decimal point.""",
    spec=["MLIR"],
)
INVALID_INDEX = Code(
    "invalid-index",
    Severity.ERROR,
    """An index selects no member: it is out of range, or there are more indices than the type has levels. An index
    into a struct must be a constant, since it decides the type of the result.""",
    spec=["SPIR-V dialect"],
)
OPERAND_COUNT = Code(
    "operand-count",
    Severity.ERROR,
    "The op has more or fewer operands than it takes, or than it lists types for.",
    spec=["SPIR-V dialect"],
)
RESULT_COUNT = Code(
    "result-count",
    Severity.ERROR,
    "The names before `=` must match the op's results in number, and `%name#N` must be one of those results.",
    spec=["MLIR"],
)
MISSING_DESCRIPTOR_SET = Code(
    "missing-descriptor-set",
    Severity.ERROR,
    "`bind` and `#spirv.interface_var_abi` take two numbers, of which the first is the descriptor set.",
    spec=["SPIR-V dialect"],
)
MISSING_BINDING = Code(
    "missing-binding",
    Severity.ERROR,
    "`bind` and `#spirv.interface_var_abi` take two numbers, of which the second is the binding.",
    spec=["SPIR-V dialect"],
)

# No short text causes these, so they have no examples.
LIMIT_EXCEEDED = Code(
    "limit-exceeded",
    Severity.ERROR,
    """The file is too large or too deeply nested to be checked in full, or has more diagnostics than are shown. The
    message names the limit. Split the file, or mend the first diagnostics to see the rest.""",
)
NOT_TEXT = Code(
    "not-text",
    Severity.ERROR,
    """The file is MLIR bytecode, a SPIR-V binary or other binary data. `mlir-opt FILE` turns bytecode into text, and
    `mlir-translate --deserialize-spirv FILE` does so for SPIR-V.""",
)
INTERNAL_ERROR = Code(
    "internal-error",
    Severity.WARNING,
    """spv-lsp failed here, which is its own fault and says nothing about the file. The file is not checked in full, so
    `spv-lsp check` exits with 2. Please report the message; in an editor, the server's log has the traceback.""",
)
BAD_SETTING = Code(
    "bad-setting",
    Severity.WARNING,
    """A key or a value in `spv-lsp.toml` or in the editor's settings cannot be used, and is ignored. If the file is not
    valid TOML, all of it is. The editor shows this on the settings file, until the mistake is mended.""",
)
