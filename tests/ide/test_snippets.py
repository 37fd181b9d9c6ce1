import re

import pytest
from marks import at_cursor
from tools import mlir_opt

from spv_lsp.dialect.releases import load
from spv_lsp.ide.completion.menu import complete
from spv_lsp.ide.completion.snippets import attribute_template, filled, numbered, op_snippet, type_snippet
from spv_lsp.ide.completion.vocabulary import offered_attributes
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.values.spirv_types import type_syntaxes

RELEASES = (15, 16, 17, 19, 20, 21, 22, 24)
PLACE = re.compile(r"\$\{\d+(?::([^}]*)|\|([^,|]*)[^}]*)?\}")
FILLINGS = {
    "value": "1", "default_value": "1", "op": "{}.Not", "length": "2", "rows": "2", "columns": "2", "shape": "2",
    "int": "2", "element": "f32", "pointee": "f32", "members": "f32", "column-type": "vector<2xf32>",
    "pointer-type": "!{}.ptr<f32, Input>", "composite-type": "vector<2xi32>",
    "image-type": "!{}.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>",
}  # fmt: skip


def accepted(snippet):
    """The text that a user gets who tabs through every place."""
    return PLACE.sub(lambda place: place[1] or place[2] or "", snippet)


def typed_in(snippet, dialect):
    """The same with a plausible type or number wherever the place holds only a description."""

    def fill(place):
        text = place[1] or place[2] or ""
        return FILLINGS.get(text, "i32" if re.search(r"types?$", text) else text).format(dialect.prefix)

    return PLACE.sub(fill, snippet)


def test_places_choices_and_repeats():
    template = "@«=f» «a|b» «» $ @«=f» «x»"
    assert numbered(template) == r"@${1:f} ${2|a,b|} ${3} \$ @${1:f} ${4:x}"
    assert filled(template) == "@f a  $ @f x"


def test_an_enum_is_a_choice():
    dialect = load(22)
    snippet = op_snippet(dialect.ops["spirv.GroupNonUniformElect"], dialect, False)
    assert re.fullmatch(r"spirv.GroupNonUniformElect <\$\{1\|Subgroup,[\w,]*Workgroup[\w,]*\|\}> : i1", snippet)


@pytest.mark.parametrize("release", RELEASES)
def test_every_op_snippet_follows_the_syntax_of_its_op(release):
    dialect, wrong = load(release), {}
    for spec in dialect.ops.values():
        text = typed_in(op_snippet(spec, dialect, True), dialect)
        parsed = parse_template(re.sub(r"%\w+", "%", text), dialect, {})
        if parsed.spec is not spec or any(fault.code in ("syntax-error", "unknown-type") for fault in parsed.errors):
            wrong[text] = parsed.errors
    assert wrong == {}


@pytest.mark.parametrize("release", RELEASES)
def test_mlir_accepts_the_snippets_of_types_and_attributes(release):
    dialect = load(release)
    types = [type_snippet(mnemonic, dialect) for mnemonic in type_syntaxes(dialect)]
    attributes = [numbered(attribute_template(name.partition(".")[2], dialect)) for name in offered_attributes(dialect)]
    lines = [f"{text[0]}a{number} = {typed_in(text, dialect)}" for number, text in enumerate(types + attributes)]
    assert mlir_opt("\n".join(lines), release=release).stderr == ""


@pytest.mark.parametrize("release", RELEASES)
def test_mlir_accepts_each_template(release):
    prefix, texts = load(release).prefix, []
    taken = f'{prefix}.func @main() "None" {{\n    {prefix}.Return\n  }}'
    for frame in ("$0", f"{prefix}.module Logical GLSL450 {{\n  {taken}\n  $0\n}}"):
        for item in complete(*at_cursor(frame, release=release)).items:
            if item.kind == "template":
                assert item.text.split() == accepted(item.snippet).split()
                texts.append(frame.replace("$0", item.text))
    assert len(texts) == 4
    assert mlir_opt("\n// -----\n".join(texts), "--split-input-file", release=release).stderr == ""
