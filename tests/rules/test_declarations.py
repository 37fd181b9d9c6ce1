"""What every rule must declare, and that the names which it uses exist."""

import ast
import pkgutil
import re
from collections import Counter
from functools import cache
from importlib import import_module
from pathlib import Path

from marks import analyse
from rules.case_files import CASES

from spv_lsp import checks
from spv_lsp.checks.api.code import EXAMPLES, Code
from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.rules import RULES, all_codes, vulkan
from spv_lsp.dialect import source_dialects
from spv_lsp.dialect.formats.host_ops import OTHER_OPS
from spv_lsp.dialect.releases import RELEASES, load
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.syntax import template_copies

MODULES = [import_module(found.name) for found in pkgutil.walk_packages(checks.__path__, "spv_lsp.checks.")]
# ParsedOp's methods and tables that take the name of an operand, a result or an attribute.
METHODS = ("type_of", "types_of", "span_of", "keyword", "keywords", "integer", "integers", "type_attribute")
TABLES = ("operands", "attributes", "type_spans", "attribute_keys")
# What the parser files under a name that no spec has.
UNDECLARED = {"kernel", "results", "sym_visibility"}


def defined(kind):
    return {one for module in MODULES for one in vars(module).values() if isinstance(one, kind)}


@cache
def specs():
    dialects = [load(release) for release in RELEASES]
    found = [spec for dialect in dialects for spec in dialect.ops.values()] + list(OTHER_OPS.values())
    for name in source_dialects.NAMES:
        found += [spec for dialect in dialects for spec in source_dialects.source_ops(dialect, name).values()]
    return found


@cache
def names_of(keys=()):
    """The operands, results and attributes of some ops, or of all. A decoration may be an attribute of any."""
    found = set(UNDECLARED)
    for spec in specs():
        if not keys or spec.key in keys:
            found |= {value.name for value in spec.operands + spec.results} | spec.attributes.keys()
    boundary = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
    return found | {boundary.sub("_", name).lower() for name in load(RELEASES[-1]).enums["Decoration"].cases}


def names_in(tree, methods=METHODS, tables=TABLES):
    """Each literal name that is given to one of these methods or tables, with the expression that it is asked of."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(ast.Attribute(op, table), "get"), [ast.Constant(str(name)), *_]) | (
                ast.Subscript(ast.Attribute(op, table), ast.Constant(str(name)))
                | ast.Compare(ast.Constant(str(name)), _, [ast.Attribute(op, table)])
            ) if table in tables:
                yield name, ast.unparse(op)
            case ast.Call(ast.Attribute(op, method), [ast.Constant(str(name))]) if method in methods:
                yield name, ast.unparse(op)


@cache
def tree_of(path):
    return ast.parse(Path(path).read_text(encoding="utf-8"))


def test_every_rule_is_in_the_list_once():
    assert Counter(RULES) == Counter(defined(Rule))


def test_every_code_is_listed_and_has_a_name_of_its_own():
    assert sorted(code.name for code in defined(Code)) == list(all_codes())
    assert {path.stem for path in EXAMPLES.iterdir()} <= all_codes().keys()


def test_a_rule_is_named_after_a_code_that_it_gives():
    odd = [rule.name for rule in RULES if not rule.name.startswith(tuple(c.name.replace("-", "_") for c in rule.emits))]
    assert odd == []


def test_every_rule_cites_its_specification():
    assert [code.name for rule in RULES for code in rule.emits if not code.citations] == []
    uncited = [rule.name for rule in vulkan.RULES if not any("VUID-" in one for c in rule.emits for one in c.spec)]
    assert uncited == []


def test_the_ops_of_every_rule_exist():
    assert {key for rule in RULES for key in rule.keys} - {spec.key for spec in specs()} == set()


def test_a_misspelt_name_is_noticed():
    source = 'op.type_of("matrx"), op.operands["ptr"], "vaule" in op.attributes, op.attributes.get("fm")'
    assert {name for name, _ in names_in(ast.parse(source))} - names_of() == {"matrx", "vaule", "fm"}


def test_the_names_in_rules_and_queries_exist():
    traits = {trait for spec in specs() for trait in spec.traits}
    unknown = set()
    for module in MODULES:
        tree = tree_of(module.__file__)
        unknown |= {(module.__name__, name) for name, _ in names_in(tree) if name not in names_of() and "." not in name}
        unknown |= {(module.__name__, name) for name, _ in names_in(tree, ("has",), ()) if name not in traits}
    assert unknown == set()


def test_a_rule_asks_its_op_only_for_what_that_op_has():
    unknown = set()
    for rule in (rule for rule in RULES if rule.keys):
        tree = tree_of(rule.check.__code__.co_filename)
        function = next(node for node in tree.body if getattr(node, "name", "") == rule.name)
        own = (function.args.args[0].arg, f"{function.args.args[0].arg}.parsed")
        asked = {name for name, op in names_in(function) if op in own and "." not in name}
        unknown |= {(rule.name, name) for name in asked - names_of(rule.keys)}
    assert unknown == set()


def test_computed_names_exist_too(monkeypatch):
    """These come from tables, so only running the rules shows them."""
    asked = set()
    for name in ("types_of", "keywords", "integer", "type_attribute"):
        method = getattr(ParsedOp, name)
        monkeypatch.setattr(ParsedOp, name, lambda op, name, method=method: asked.add(name) or method(op, name))
    for case in CASES:
        analyse(case.bad, release=case.release)
    assert len(asked) > 40
    assert asked - names_of() == set()


def test_copies_of_templates_change_no_diagnostic(monkeypatch):
    """Each text follows itself with other names, so that its own ops are the copies."""

    def renamed(text):
        return re.sub(r"(?<=[@^])[A-Za-z]", lambda letter: "q" if letter[0] != "q" else "z", text)

    texts = [(f"{renamed(case.good or '')}\n// -----\n{case.bad}", case.release) for case in CASES[::3]]
    copied = [analyse(text, release=release).diagnostics() for text, release in texts]
    monkeypatch.setattr(template_copies, "nameless", lambda template: None)
    assert [analyse(text, release=release).diagnostics() for text, release in texts] == copied
