"""What a rule is written with. A rule imports all of it from here."""

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.op_kind import OpKind, labels, ops_to_convert
from spv_lsp.checks.api.problem import Condition, Finding, Problem, Related, where
from spv_lsp.checks.api.rule import Rule, context_rule, op_rule, target_rule
from spv_lsp.checks.api.target_scope import TargetScope
from spv_lsp.checks.api.wording import (
    defined_here,
    inside,
    must_be,
    name_of,
    result_span,
    role,
    shown,
    storage_class_span,
    type_span,
)
from spv_lsp.ir.nodes import Block, Statement
from spv_lsp.lit.checkpoints import Checkpoint
from spv_lsp.model.parsed_op import ParsedOp, Role, Use
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.dataflow import dataflow
from spv_lsp.semantics.evaluation import constant_of, integer_of
from spv_lsp.semantics.view import Op, Value
from spv_lsp.text.diagnostic import Fix, Severity
from spv_lsp.text.source import TextEdit
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import closest, counted, did_you_mean, listing, shortened

__all__ = [
    "Block", "Checkpoint", "Code", "Condition", "Context", "Finding", "Fix", "Op", "OpKind", "ParsedOp", "Problem",
    "Related", "Role", "Rule", "Severity", "Span", "Statement", "TargetScope", "TextEdit", "Use", "Value", "closest",
    "constant_of", "context_rule", "counted", "dataflow", "defined_here", "did_you_mean", "inside", "integer_of",
    "labels", "listing", "must_be", "name_of", "op_rule", "ops_to_convert", "query", "result_span", "role", "shortened",
    "shown", "storage_class_span", "target_rule", "type_span", "where",
]  # fmt: skip
