"""Errors that a test expects, and that cannot come."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spv_lsp.checks.api import ParsedOp, Role, Statement
from spv_lsp.checks.api.lit_test import CommentProblem, LitTest, place_of
from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.checks.codes.lit import UNMET_EXPECTATION
from spv_lsp.ir.nodes import Region
from spv_lsp.lit.checkpoints import only_verifies, readers_of_test

# The ops of other dialects whose verifiers we know in full.
_KNOWN_HOST_OPS = ("builtin.module", "func.func", "func.return")
_names_other_dialect = re.compile(r"(?<![\w.@$])(?!(?:spirv|spv|func|builtin)\.)[a-z]\w*\.[A-Za-z]").search


def unmet_expectation(test: LitTest) -> Iterator[CommentProblem]:
    verifiers = [command for command in readers_of_test(test.script) if only_verifies(command)]
    verifiers = [command for command in verifiers if command.has_flag("verify-diagnostics") and not command.must_fail]
    if not verifiers or not test.expectations:
        return
    is_split = any(command.has_flag("split-input-file") for command in verifiers)
    faulty = _faulty_chunks(test)
    if faulty and not is_split:
        return
    verdicts: dict[Region, bool] = {}
    for row, span in test.expectations:
        chunk = test.chunk_at(row)
        if chunk not in verdicts:
            verdicts[chunk] = chunk not in faulty and _is_understood(chunk)
        if verdicts[chunk]:
            message = f"this error cannot come: only the verifier runs, and MLIR {test.release} accepts this chunk"
            yield CommentProblem(UNMET_EXPECTATION, row, span, message)


def unmet_expectation_of_not(test: LitTest) -> Iterator[CommentProblem]:
    for command in readers_of_test(test.script):
        is_plain = only_verifies(command) and not command.has_flag("verify-diagnostics")
        is_whole = command.has_flag("split-input-file") or len(test.chunks) == 1
        if not (command.must_fail and is_plain and is_whole) or _faulty_chunks(test):
            continue
        if all(map(_is_understood, test.chunks)) and (place := place_of(command.name, test.comments)):
            message = f"'not' wants a failure, but only the verifier runs, and MLIR {test.release} accepts this file"
            yield CommentProblem(UNMET_EXPECTATION, *place, message)


def unmet_expectation_without_flag(test: LitTest) -> Iterator[CommentProblem]:
    """The error that such a comment announces is hidden, though it would stop the test."""
    readers = readers_of_test(test.script)
    is_read = any(command.has_flag("verify-diagnostics") for command in test.script.commands)
    must_pass = readers and all(command.is_known and not command.must_fail for command in readers)
    if test.expectations and must_pass and not is_read:
        message = "nothing reads this comment, as no RUN line has --verify-diagnostics"
        yield CommentProblem(UNMET_EXPECTATION, *test.expectations[0], message)


def _faulty_chunks(test: LitTest) -> set[Region]:
    """Those in which the verifier may find something. What we only warn of may be an error on trunk."""
    doubtful = ("ahead-of-releases", "internal-error", "invalid-attribute", "unknown-op")
    return {
        op.region.chunk
        for op, problem in test.findings
        if (problem.is_error and problem.code not in PASS_CODES) or problem.code in doubtful
    }


def _is_understood(chunk: Region) -> bool:
    statement: Statement | None = chunk.all_blocks[0].start
    end = chunk.all_blocks[-1].end
    while statement and (statement := statement.page.following(statement)) and statement is not end:
        if not _is_known(statement.whole.parsed):
            return False
    return True


def _is_known(op: ParsedOp) -> bool:
    """Not with an attribute that a dialect may verify in ways of its own, such as `llvm.data_layout`."""
    if not op.is_verifiable or not (op.role is not Role.OP or op.is_spirv or op.key in _KNOWN_HOST_OPS):
        return False
    own = op.spec.attribute_names if op.spec else {}
    has_other_keys = any(key not in own and not key.startswith(f"{op.dialect.prefix}.") for key in op.attribute_keys)
    return not has_other_keys and not _names_other_dialect(op.template)
