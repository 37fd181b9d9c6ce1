"""Formats for the ops of source dialects that upstream parses by hand, wholly or in a custom directive.

They use TableGen's language with the directives of `syntax/ops/source_directives.py`.
"""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.dialect.release_changes import ReleaseRange


class SourceFormat(NamedTuple):
    name: str  # of the op
    format: str
    releases: ReleaseRange = ReleaseRange()
    # The format only serves to learn the types of an op that has no conversion. A text that it misses is no error.
    is_lenient: bool = False


_RESULTS = "(`->` custom<ArrowTypes>($results))?"
_LOOP = (
    "custom<InductionVariable>() `=` $lowerBound `to` $upperBound `step` $step "
    "(`iter_args` custom<Assignments>($initArgs) `->` custom<ArrowTypes>($results))? "
    "{} custom<LoopTypes>() region attr-dict"
)
_TYPED_LOOP = _LOOP.format("(`:` type($lowerBound))?")
_REDUCE_ALL = "custom<AllReduceOperation>($op) $value {} region attr-dict `:` functional-type(operands, results)"
_TRANSFER = "$base `[` $indices `]` {} (`,` $mask)? attr-dict `:` "

SOURCE_FORMATS = (
    SourceFormat("arith.constant", "attr-dict custom<TypedValue>($value)"),
    SourceFormat(
        "arith.select", "$condition `,` $true_value `,` $false_value attr-dict `:` custom<SelectTypes>($result)"
    ),
    SourceFormat(
        "cf.switch",
        "$flag `:` type($flag) `,` `[` custom<SwitchOpCases>($flag, $defaultDestination) `]` attr-dict",
        is_lenient=True,
    ),
    SourceFormat("gpu.all_reduce", _REDUCE_ALL.format(""), ReleaseRange(last=15)),
    SourceFormat("gpu.all_reduce", _REDUCE_ALL.format("(`uniform` $uniform^)?"), ReleaseRange(first=16)),
    SourceFormat("scf.execute_region", f"{_RESULTS} region attr-dict", ReleaseRange(last=21)),
    SourceFormat("scf.execute_region", f"{_RESULTS} (`no_inline` $no_inline^)? region attr-dict", ReleaseRange(22)),
    SourceFormat("scf.for", _LOOP.format(""), ReleaseRange(last=16)),
    SourceFormat("scf.for", _TYPED_LOOP, ReleaseRange(17, 21)),
    SourceFormat("scf.for", f"(`unsigned` $unsignedCmp^)? {_TYPED_LOOP}", ReleaseRange(first=22)),
    SourceFormat("scf.if", f"$condition {_RESULTS} region (`else` region)? attr-dict"),
    SourceFormat(
        "scf.index_switch",
        "$arg attr-dict (`->` type($results))? custom<Cases>() `default` region",
        is_lenient=True,
    ),
    SourceFormat(
        "scf.while",
        "(custom<Assignments>($inits))? `:` functional-type($inits, $results) custom<ArgumentTypes>($inits) "
        "region `do` region attr-dict-with-keyword",
    ),
    SourceFormat(
        "vector.contract",
        "custom<Traits>() $lhs `,` $rhs `,` $acc attr-dict `:` type($lhs) `,` type($rhs) `into` type($result) "
        "same($result, $acc)",
        is_lenient=True,
    ),
    SourceFormat(
        "vector.reduction",
        "$kind `,` $vector (`,` $acc^)? `:` type($vector) `into` type($dest) same($dest, $acc)",
        ReleaseRange(last=18),
    ),
    SourceFormat(
        "vector.transfer_read", _TRANSFER.format("`,` $padding") + "type($base) `,` type($vector)", is_lenient=True
    ),
    SourceFormat(
        "vector.transfer_write",
        "$valueToStore `,` " + _TRANSFER.format("") + "type($valueToStore) `,` type($base)",
        is_lenient=True,
    ),
)


def source_format(name: str, release: int) -> SourceFormat | None:
    return next((one for one in SOURCE_FORMATS if one.name == name and one.releases.includes(release)), None)
