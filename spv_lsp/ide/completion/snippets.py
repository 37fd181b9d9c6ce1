"""Snippets: one for each op, made from its format, and those for types, attributes and whole modules.

They are written with «name» for a place to fill in and «a|b» for a choice; `numbered` turns that into LSP's syntax.
«.» is where the snippet ends. A region's body is one, so that Tab and Enter are ordinary keys again while it is typed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from spv_lsp.dialect.formats.elements import Bracketed, Directive, Element, Literal, Optional, Variable
from spv_lsp.dialect.model import AttributeSpec, Dialect, EnumSpec, OpSpec, ParameterSpec
from spv_lsp.dialect.source_dialects import enum_named
from spv_lsp.ide.support.glossary import enum_with_mnemonic
from spv_lsp.ide.support.synopsis import elements_of, is_glued, required_in_dictionary, value_named, values_in
from spv_lsp.syntax.ops.matching import DIRECTIVES
from spv_lsp.syntax.ops.source_enums import is_bracketed
from spv_lsp.syntax.tokens import CLOSING
from spv_lsp.syntax.values.spirv_types import type_syntaxes

_places = re.compile(r"«([^»]*)»|[$\\]").sub
_END = "«.»"
_BODY = f"{{\n\t{_END}\n}}"
_MOST_CHOICES = 50  # a longer list is better searched through completion
_USUAL_KEYWORD = {"Scope": "Workgroup", "StorageClass": "StorageBuffer", "ExecutionModel": "GLCompute",
                  "ExecutionMode": "LocalSize", "MemoryModel": "GLSL450", "Dim": "Dim2D"}  # fmt: skip

# What to type for a directive whose usage does not say it; {0} is its first variable.
_DIRECTIVES = {
    "functional-type": "(«types») -> («types»)",
    "region": _BODY.replace("{", "{{").replace("}", "}}"),
    "name": "@«name»",
    "TensorList": "[«1»]",
    "signature": "(«»)",
    "integers": "«1»",
    "ChainTypes": "«pointer-type», «index-type»",
    "symbols": "«@{0}»",
    "Constant": "«value» : «type»",
    "TypedValue": "«value» : «type»",
    "Wrapped": '"«op»"(«%operands») : («types») -> «type»',
    "SwitchOpCases": "\n\tdefault: «^default»,\n\t«0»: «^case»\n",
    **dict.fromkeys(
        ("DynamicIndexList", "OperandsOrIntegersOffsetsOrStridesList", "OperandsOrIntegersSizesList"), "[«0»]"
    ),
    "SelectTypes": "«type»",
    "InductionVariable": "%«i»",
    "Cases": "",
    "Traits": "«#traits»",
}
# What to type for an attribute of a source dialect's op, by its kind.
_PLAIN_VALUES = {
    **dict.fromkeys(("array", "i64-array", "dense-i64-array"), "[«0»]"),
    **dict.fromkeys(("i32", "i64", "index"), "«1»"),
    "bool": "«true|false»",
    "typed": "«0» : «type»",
    "string": '"«text»"',
}
_TYPE_ENUMS = {
    "storage-class": "StorageClass", "dim": "Dim", "depth": "ImageDepthInfo", "arrayed": "ImageArrayedInfo",
    "sampling": "ImageSamplingInfo", "sampler-use": "ImageSamplerUseInfo", "format": "ImageFormat", "scope": "Scope",
    "use": "CooperativeMatrixUseKHR", "layout": "MatrixLayout",
}  # fmt: skip


def numbered(template: str) -> str:
    """Places named «=name» repeat one another."""
    numbers, linked = count(1), dict[str, int]()

    def place(match: re.Match[str]) -> str:
        text = match[1]
        if text is None:
            return f"\\{match[0]}"
        if match[0] == _END:
            return "${0}"
        if text.startswith("="):
            linked[text] = linked.get(text) or next(numbers)
            return f"${{{linked[text]}:{text[1:]}}}"
        if "|" in text:
            return f"${{{next(numbers)}|{text.replace('|', ',')}|}}"
        return f"${{{next(numbers)}:{text}}}" if text else f"${{{next(numbers)}}}"

    return _places(place, template)


def filled(template: str) -> str:
    """With each place's first value, for a client that has no snippets."""
    return _places(lambda match: match[0] if match[1] is None else match[1].lstrip("=.").partition("|")[0], template)


def _choice(enum: EnumSpec, op: str = "") -> str:
    usual = "Subgroup" if enum.name == "Scope" and "NonUniform" in op else _USUAL_KEYWORD.get(enum.name)
    names = sorted(enum.cases, key=lambda name: name != usual)
    return f"«{'|'.join(names if len(names) <= _MOST_CHOICES else names[:1])}»"


@lru_cache(maxsize=2048)
def op_snippet(spec: OpSpec, dialect: Dialect, with_result: bool) -> str:
    """The op without its optional parts."""
    elements = elements_of(spec, dialect)
    if elements is None:
        return ""
    named = ", ".join(f"«%{value.name}»" for value in spec.results if value.arity == "one" and with_result)
    return numbered(f"{named}{' = ' * bool(named)}{spec.name} {_sequence(spec, dialect, elements)}".rstrip())


def _sequence(spec: OpSpec, dialect: Dialect, elements: tuple[Element, ...]) -> str:
    text, before = "", None
    for element in elements:
        if part := _element(spec, dialect, element):
            text += part if is_glued(before, element) or not text else f" {part}"
        before = element
    return text


def _element(spec: OpSpec, dialect: Dialect, element: Element) -> str:
    if isinstance(element, Literal):
        return element.text
    if isinstance(element, Bracketed):
        return element.bracket + _sequence(spec, dialect, element.elements) + CLOSING[element.bracket]
    if isinstance(element, Optional):  # a function can do without a body, but seldom does
        first = element.elements[0]
        return _BODY if isinstance(first, Directive) and first.name == "region" else ""
    if isinstance(element, Variable):
        return _variable(spec, dialect, element.name)
    return _directive(spec, dialect, element)


def _enum_of(spec: OpSpec, dialect: Dialect, attribute: str) -> EnumSpec:
    return enum_named(dialect, spec.attributes[attribute].detail or "")


def _variable(spec: OpSpec, dialect: Dialect, name: str) -> str:
    if value_named(spec, name):
        return f"«%{name}»"
    if name in spec.successors:
        return f"«^{name}»"
    kind = spec.attributes[name].kind if name in spec.attributes else "any"
    if kind == "enum":
        enum = _enum_of(spec, dialect, name)
        return f"<{_choice(enum, spec.key)}>" if is_bracketed(enum) else _choice(enum, spec.key)
    if kind in _PLAIN_VALUES:
        return _PLAIN_VALUES[kind]
    return f"«@{name}»" if "symbol" in kind else "[«0» : i32]" if kind == "i32-array" else f"«{name}»"


def _directive(spec: OpSpec, dialect: Dialect, element: Directive) -> str:
    name, arguments = element.name, element.arguments
    if name == "operands":
        return ", ".join(f"«%{value.name}»" for value in spec.operands if value.arity != "optional")
    if name == "type":
        values = [value for value in values_in(spec, arguments[0]) if value.arity != "optional"]
        return ", ".join(value.fixed_type or f"«{value.name}-type»" for value in values)
    if name in ("quoted", "bare"):
        choice = _choice(_enum_of(spec, dialect, arguments[0]))
        return f'"{choice}"' if name == "quoted" else choice
    if name == "attr-dict" and (required := required_in_dictionary(spec)):
        return f"{{{', '.join(map(_entry, required))}}}"
    if name == "AllReduceOperation":
        return _choice(_enum_of(spec, dialect, arguments[0]))
    if name == "pointer":
        return f'"{_choice(dialect.enums["StorageClass"])}" «%{arguments[0]}»'
    if name in _DIRECTIVES:
        return _DIRECTIVES[name].format(*arguments)
    usage = DIRECTIVES[name].usage.format(*arguments) if name in DIRECTIVES else name
    return "" if not usage or usage.startswith("[") else f"«{re.sub('[|}]', ' ', usage)}»"


def _entry(attribute: AttributeSpec) -> str:
    typed = f" : {attribute.kind}" if attribute.kind in ("i32", "index") else ""
    return f"{attribute.name} = {_PLAIN_VALUES.get(attribute.kind, '«»')}{typed}"


def type_snippet(mnemonic: str, dialect: Dialect) -> str:
    def place(word: re.Match[str]) -> str:
        enum = dialect.enums.get(_TYPE_ENUMS.get(word[0], ""))
        return _choice(enum) if enum else f"«{word[0]}»"

    body = re.sub(r"[a-z][a-z-]+", place, type_syntaxes(dialect)[mnemonic].usage)
    return numbered(f"!{dialect.prefix}.{mnemonic}<{body}>" if body else f"!{dialect.prefix}.{mnemonic}")


def attribute_template(mnemonic: str, dialect: Dialect) -> str:
    if mnemonic == "target_env":
        body = f"{attribute_template('vce', dialect)}, #{dialect.prefix}.resource_limits<«»>"
    elif mnemonic == "vce":
        body = "«v1.3», [«Shader»], [«»]"  # not a choice, which Neovim leaves empty unless one is picked
    elif mnemonic == "interface_var_abi":
        body = "(«0», «0»)"
    elif mnemonic == "entry_point_abi":
        first = dialect.records[mnemonic][0]
        size = "[«64», «1», «1»]"
        body = f"{first.name} = {size if first.kind == 'int-list' else f'dense<{size}> : vector<3xi32>'}"
    elif mnemonic in dialect.records:
        body = ", ".join(_parameters(dialect.records[mnemonic], dialect)) or "«»"
    else:
        enum = enum_with_mnemonic(mnemonic, dialect)
        body = _choice(enum) if enum else "«»"
    return f"#{dialect.prefix}.{mnemonic}<{body}>"


def _parameters(parameters: tuple[ParameterSpec, ...], dialect: Dialect) -> Iterator[str]:
    for parameter in parameters:
        if not parameter.optional:
            value = {"bool": "«false|true»", "string": '"«name»"'}.get(parameter.kind, f"«{parameter.kind}»")
            if enum := dialect.enums.get(parameter.enum or ""):
                value = _choice(enum)
                if parameter.kind == "enum-attribute":  # a release without mnemonics stores an integer
                    value = f"<{value}>" if enum.mnemonic else "«int» : i32"
            yield f"{parameter.name} = {value}"


def entry_point_template(dialect: Dialect, name: str) -> str:
    prefix = dialect.prefix
    return (
        f'{prefix}.func @«={name}»() "None" {{\n\t{_END}\n\t{prefix}.Return\n}}\n'
        f'{prefix}.EntryPoint "GLCompute" @«={name}»\n'
        f'{prefix}.ExecutionMode @«={name}» "LocalSize", «64», «1», «1»'
    )


def module_template(dialect: Dialect, body: str = _END) -> str:
    inner = body.replace("\n", "\n\t")
    return f"{dialect.prefix}.module Logical GLSL450 requires {attribute_template('vce', dialect)} {{\n\t{inner}\n}}"


def target_template(dialect: Dialect) -> str:
    target = attribute_template("target_env", dialect)
    return f"module attributes {{\n\t{dialect.prefix}.target_env = {target}\n}} {_BODY}"
