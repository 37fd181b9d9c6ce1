"""CHECK lines are code: the features for them, as an editor sees them."""

import pytest
from lsp_client import Client, span, underlined
from lsp_connection import ResponseError

TEXT = """\
// RUN: mlir-opt %s --split-input-file | FileCheck %s --check-prefixes=CHECK,ONE
// RUN: mlir-opt %s --split-input-file | FileCheck %s --check-prefixes=CHECK,TWO
// CHECK-LABEL: @load(
// CHECK-SAME: %[[P:.*]]: !spirv.ptr<f32, Workgroup>
spirv.func @load(%p: !spirv.ptr<f32, Workgroup>) "None" {
  // ONE: %[[V:.*]] = spirv.Load "Workgroup" %[[P]] : f32
  // TWO: %[[V:.*]] = {{.*}} %[[P]]
  %v = spirv.Load "Workgroup" %p : f32 // CHECK-NOT: StorageBuffer
  // CHECK: spirv.FAdd %[[V]], %[[V]]
  %s = spirv.FAdd %v, %v : f32
  spirv.Return
}
// CHECK-LABEL: @load_twice
spirv.func @load_twice(%p: !spirv.ptr<f32, Workgroup>) "None" {
  // CHECK: spirv.FunctionCall @load(%[[V:.*]])
  spirv.FunctionCall @load(%p) : (!spirv.ptr<f32, Workgroup>) -> ()
  spirv.Return
}
// -----
// CHECK-LABEL: load
func.func private @load()
"""
LINES = TEXT.split("\n")
FILE = "file:///tests/load.mlir"


@pytest.fixture(scope="module")
def server():
    with Client() as client:
        yield client


@pytest.fixture
def client(server):
    assert server.open(TEXT) == []
    return server


def ask(client, method, line, word, **more):
    return client.request(f"textDocument/{method}", client.at(line, LINES[line].index(word) + 1, **more))


def changed_lines(client, edit):
    assert client.apply(edit) == []
    (text,) = (text for uri, text in client.texts.items() if uri != FILE)
    return {number: line.strip() for number, line in enumerate(text.split("\n")) if line != LINES[number]}


def test_a_use_has_a_definition_in_each_run(client):
    assert [span(place) for place in ask(client, "definition", 8, "V]]")] == [((5, 13), (5, 14)), ((6, 13), (6, 14))]
    assert "Defined on line 7" in ask(client, "hover", 8, "V]]")["contents"]["value"]


def test_references_leave_out_another_variable_of_that_name(client):
    places = ask(client, "references", 5, "V:", context={"includeDeclaration": True})
    assert [span(place)[0][0] for place in places] == [5, 6, 8, 8]
    assert [each["kind"] for each in ask(client, "documentHighlight", 5, "P]]")] == [3, 2, 2]


def test_rename_a_variable(client):
    assert ask(client, "prepareRename", 8, "V]]")["placeholder"] == "V"
    changed = changed_lines(client, ask(client, "rename", 8, "V]]", newName="LOADED"))
    assert changed == {number: LINES[number].strip().replace("[[V", "[[LOADED") for number in (5, 6, 8)}


@pytest.mark.parametrize(("name", "reason"), [("P", "another definition"), ("1st", "not a legal name")])
def test_a_rename_that_would_change_the_test_is_refused(client, name, reason):
    with pytest.raises(ResponseError, match=reason):
        ask(client, "rename", 8, "V]]", newName=name)


def test_renaming_a_function_renames_it_in_the_checks_of_its_chunk(client):
    changed = changed_lines(client, ask(client, "rename", 4, "@load", newName="fetch"))
    assert changed == {number: LINES[number].strip().replace("@load(", "@fetch(") for number in (2, 4, 14, 15)}


def test_a_label_without_a_sigil(client):
    assert span(ask(client, "definition", 19, "load")[0]) == ((20, 18), (20, 23))
    assert changed_lines(client, ask(client, "rename", 20, "@load", newName="@f"))[19] == "// CHECK-LABEL: f"


def test_of_two_modules_a_label_belongs_to_the_one_around_it(client):
    module = "module {\n  // CHECK-LABEL: @f\n  func.func private @f()\n}\n"
    client.open(f"// RUN: mlir-opt %s | FileCheck %s\n{module}{module}")
    (edits,) = client.request("textDocument/rename", client.at(7, 21, newName="g"))["changes"].values()
    assert sorted(span(edit)[0][0] for edit in edits) == [6, 7]


@pytest.mark.parametrize(
    ("line", "word", "part"),
    [
        (8, "spirv.FAdd", "OpFAdd"),
        (5, "Workgroup", "Storage class `Workgroup`"),
        (3, "Workgroup", "Storage class `Workgroup`"),
        (3, "!spirv.ptr", "!spirv.ptr<"),
        (7, "StorageBuffer", "SPV_KHR_storage_buffer_storage_class"),
        (3, "CHECK-SAME", "on the line of the last match"),
    ],
)
def test_hover(client, line, word, part):
    hover = ask(client, "hover", line, word)
    assert part in hover["contents"]["value"]
    assert underlined(TEXT, hover) == word


@pytest.mark.parametrize(
    ("typed", "offered", "left_out"),
    [
        ("// CHECK: %[[A:.*]] = spirv.FM", "spirv.FMul", "Workgroup"),
        ("// CHECK-NOT: spirv.", "spirv.FMul", "Workgroup"),
        ("// CHECK: {{.*}} spirv.F", "spirv.FMul", "Workgroup"),
        ('// CHECK: %{{.*}} = spirv.Load "', "Private", "Subgroup"),
        ("// CHECK: spirv.ControlBarrier <", "Subgroup", "Private"),
        ("// CHECK-NOT: Stor", "StorageBuffer", "spirv.Store"),
        ("// CHECK-SAME: -> !spirv.", "!spirv.array", "spirv.FMul"),
        ("// ONE: spirv.FMul %[[", "P]]", "A]]"),
        ("// CHECK-LABEL: func @", "@load_twice", "spirv.FMul"),
        ("// CHECK-N", "CHECK-NEXT:", "ONE:"),
    ],
)
def test_completion(client, typed, offered, left_out):
    client.edit((9, 0), (9, 0), f"{typed}\n")
    items = client.request("textDocument/completion", client.at(9, len(typed)))["items"]
    inserted = [item["textEdit"]["newText"] for item in items]
    assert offered in inserted
    assert left_out not in inserted


@pytest.mark.parametrize("typed", ["// Now the sum", "// The", "// CHECK: {{spirv.", "// CHECK: %[[X:spirv."])
def test_no_completion_in_prose_or_in_a_regex(client, typed):
    client.edit((9, 0), (9, 0), typed + "}}]]\n")
    assert client.request("textDocument/completion", client.at(9, len(typed)))["items"] == []


def test_directives_and_variables_are_coloured(client):
    kinds = client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    data, tokens, line, column = client.request("textDocument/semanticTokens/full", client.document())["data"], {}, 0, 0
    for down, right, length, kind, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, right + (0 if down else column)
        tokens.setdefault(line, []).append(f"{LINES[line][column : column + length]} {kinds[kind]}")
    assert tokens[0] == ["RUN keyword"]
    assert tokens[6] == ["TWO keyword", "V variable", "{{.*}} string", "P variable"]
    assert (tokens[7][0], tokens[7][-1]) == ("%v variable", "CHECK-NOT keyword")


def test_a_lens_follows_edits_and_says_what_to_run(client):
    client.open(TEXT, FILE)
    lenses = client.request("textDocument/codeLens", client.document(FILE))
    titles = [(span(lens)[0][0], lens["command"]["title"]) for lens in lenses]
    assert titles == [(0, "Run test"), (0, "Run first chunk"), (18, "Run chunk")]
    client.edit((2, 0), (2, 0), "\n\n", FILE)
    answer = client.request("workspace/executeCommand", lenses[2]["command"])
    assert answer == {"arguments": ["test", "/tests/load.mlir", "--chunk", "21"]}
    assert "spv-lsp test /tests/load.mlir --chunk 21" in client.wait("window/showMessage")["message"]


def test_every_feature_answers_at_every_column_of_half_typed_directives(client):
    lines = ["// CHECK: %[[", "// CHECK: [[A:[ {{ @", '// CHECK: "😀 !a<[[#', "// CHECK:", '"//" // ONE: Input #']
    client.open("\n".join([LINES[0], *lines]))
    for number, line in enumerate(lines, 1):
        for column in range(len(line) + 2):
            for method in ("hover", "completion", "definition", "prepareRename", "documentHighlight"):
                answer = client.request(f"textDocument/{method}", client.at(number, column))
                assert method != "completion" or "items" in answer
