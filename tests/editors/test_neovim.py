"""The plugin and the server in a real, headless Neovim: the one on PATH, and the 0.11 that NVIM_0_11 names."""

import json
import re
import shutil
import sysconfig
from textwrap import dedent

NO_TARGET = """\
spirv.module Logical GLSL450 {
  spirv.func @twice(%x: f64) -> f64 "None" {
    %y = spirv.FAdd %x, %x : f64
    spirv.ReturnValue %y : f64
  }
}
"""


def test_a_diagnostic_appears_and_an_edit_clears_it(nvim):
    underlined, message = nvim("""
        open("blur.mlir")
        local d = wait_for_diagnostic("missing-capability")
        vim.cmd("%s/GroupNonUniformShuffle]/GroupNonUniformShuffleRelative]/")
        wait_until_clean()
        return { vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1], d.message }
    """)
    assert underlined == "spirv.GroupNonUniformShuffleDown"
    assert "GroupNonUniformShuffleRelative" in message


def test_hover(nvim):
    hover = nvim("""
        open("blur.mlir")
        go_to("spirv.GroupNonUniformShuffleDown")
        vim.lsp.buf.hover()
        return floating_text()
    """)
    assert "GroupNonUniformShuffleRelative" in hover


def test_completion_in_a_half_typed_line(nvim):
    labels = nvim("""
        open("blur.mlir")
        go_to("!id =")
        vim.api.nvim_set_current_line("!id = !spirv.ptr<f32, ")
        local params = vim.lsp.util.make_position_params(0, "utf-16")
        params.position.character = #vim.api.nvim_get_current_line()
        local answer = vim.lsp.get_clients()[1]:request_sync("textDocument/completion", params, 60000).result
        return vim.tbl_map(function(item) return item.label end, answer.items or answer)
    """)
    assert {"Input", "StorageBuffer", "Workgroup"} <= set(labels)
    assert "Shader" not in labels


def test_rename(nvim, project):
    text = nvim("""
        open("blur.mlir")
        go_to("%here")
        return edited_by(function() vim.lsp.buf.rename("centre") end)
    """)
    assert text == (project / "blur.mlir").read_text().replace("%here", "%centre")


def test_quick_fix(nvim, project):
    text = nvim("""
        open("blur.mlir")
        wait_for_diagnostic("missing-capability")
        go_to("spirv.GroupNonUniformShuffleDown")
        vim.ui.select = function(actions, _, choose) choose(actions[1]) end
        local text = edited_by(vim.lsp.buf.code_action)
        wait_until_clean()
        return text
    """)
    assert text == (project / "blur.mlir").read_text().replace("Shuffle]", "Shuffle, GroupNonUniformShuffleRelative]")


def test_formatting(nvim, project):
    text = nvim(r"""
        open("blur.mlir")
        vim.cmd([[%s/^ *%sum = spirv.FAdd %here, /%sum=spirv.FAdd   %here ,/]])
        return edited_by(function() vim.lsp.buf.format({ timeout_ms = 60000 }) end)
    """)
    assert text == (project / "blur.mlir").read_text()


def test_commands(nvim):
    target, requirements = nvim("""
        open("blur.mlir")
        go_to("%sum")
        vim.cmd.SpvTarget()
        local target = floating_text()
        vim.cmd.SpvRequirements()
        return { target, floating_text() }
    """)
    assert "GroupNonUniformShuffle" in target
    assert "MLIR 22 (detected)" in target
    assert "GroupNonUniformShuffleRelative" in requirements


def test_settings(nvim, project):
    (project / "twice.mlir").write_text(NO_TARGET)
    message, severity = nvim("""
        local settings = { target = "#spirv.vce<v1.0, [Shader], []>", severity = { ["missing-capability"] = "hint" } }
        vim.lsp.config("spv_lsp", { settings = { ["spv-lsp"] = settings } })
        open("twice.mlir")
        local d = wait_for_diagnostic("missing-capability")
        return { d.message, vim.diagnostic.severity[d.severity] }
    """)
    assert "Float64" in message
    assert severity == "HINT"


def test_writing_the_project_file_applies_it(nvim, project):
    (project / "twice.mlir").write_text(NO_TARGET)
    (project / "spv-lsp.toml").write_text('target = "#spirv.vce<v1.0, [Shader], []>"\n')
    root = nvim("""
        open("twice.mlir")
        wait_for_diagnostic("missing-capability")
        vim.cmd("split spv-lsp.toml | s/Shader/Shader, Float64/ | write | close")
        wait_until_clean()
        return vim.lsp.get_clients()[1].root_dir
    """)
    assert project.samefile(root)


def test_a_bad_project_file_is_a_diagnostic_until_it_is_mended(nvim, project):
    (project / "spv-lsp.toml").write_text('mlirVersion = 22\ntraget = "vulkan1.2"\n')
    said, shown, place, later = nvim(r"""
        local said = record_notifications()
        open("blur.mlir")
        wait_for("a message", function() return #said > 0 end)
        vim.cmd.SpvTarget()
        local shown = floating_text()
        vim.cmd("split spv-lsp.toml")
        local d = wait_for_diagnostic("bad-setting")
        vim.cmd("%s/traget/target/ | write")
        wait_until_clean()
        vim.cmd.close()
        vim.cmd.SpvTarget()
        return { said, shown, { d.lnum, d.col, d.end_col }, floating_text() }
    """)
    problem = "Bad setting in spv-lsp.toml:2: unknown setting 'traget'; did you mean 'target'?"
    assert said == [f"spv-lsp: {problem}"]
    assert problem in shown
    assert place == [1, 0, 6]
    assert "Bad setting" not in later


def test_a_setting_that_is_removed_ends(nvim, project):
    (project / "twice.mlir").write_text(NO_TARGET)
    assert nvim("""
        vim.lsp.config("spv_lsp", { settings = { ["spv-lsp"] = { target = "#spirv.vce<v1.0, [Shader], []>" } } })
        open("twice.mlir")
        wait_for_diagnostic("missing-capability")
        local client = vim.lsp.get_clients()[1]
        client.settings = {}
        client:notify("workspace/didChangeConfiguration", { settings = client.settings })
        wait_until_clean()
        return true
    """)


def test_picking_a_preset_and_devices(nvim, project, checkout):
    (project / "twice.mlir").write_text(NO_TARGET)
    shutil.copy(checkout / "docs/examples/phone.json", project)
    by_device, table, said = nvim("""
        local said = record_notifications()
        local function pick(start)
          vim.ui.select = function(choices, options, choose)
            choose(vim.iter(choices):find(function(one) return vim.startswith(options.format_item(one), start) end))
          end
          vim.cmd.SpvPick()
        end
        vim.ui.input = function(_, answer) answer("phone.json") end
        open("twice.mlir")
        pick("vulkan1.1")
        wait_for_diagnostic("missing-capability")
        pick("No preset")
        wait_until_clean()
        pick("Add devices")
        local by_device = wait_for_diagnostic("missing-capability").message
        local client, document = vim.lsp.get_clients()[1], { textDocument = vim.lsp.util.make_text_document_params() }
        client:exec_cmd(client:request_sync("textDocument/codeLens", document, 60000).result[2].command)
        local table = floating_text()
        pick("Remove the devices of phone.json")
        wait_until_clean()
        vim.fn.writefile({ 'target = "vulkan1.2"' }, "spv-lsp.toml")
        pick("vulkan1.1")
        wait_for("a message", function() return #said > 0 end)
        return { by_device, table, said }
    """)
    assert "shaderFloat64" in by_device
    assert "0 of 1" in table
    assert said == ["spv-lsp: spv-lsp.toml sets `target`, and wins: change it there"]


def test_the_lens_twice_and_messages_where_nothing_can_be_done(nvim, project):
    (project / "twice.mlir").write_text(NO_TARGET)
    text, said = nvim("""
        local said = record_notifications()
        open("twice.mlir")
        local client, document = vim.lsp.get_clients()[1], { textDocument = vim.lsp.util.make_text_document_params() }
        local lens = client:request_sync("textDocument/codeLens", document, 60000).result[1]
        vim.api.nvim_buf_set_lines(0, 0, 0, true, { "", "", "" })
        client:exec_cmd(lens.command)
        client:exec_cmd(lens.command)
        client:request_sync("textDocument/codeLens", document, 60000)
        client:request_sync("textDocument/codeLens", document, 60000) -- both commands have been answered by now
        local text = text_of(0)
        vim.api.nvim_buf_set_lines(0, 0, -1, true, { "}" })
        vim.cmd.SpvRequirements()
        wait_for("a message", function() return #said == 1 end)
        vim.lsp.buf.format({ timeout_ms = 60000 })
        wait_for("a second message", function() return #said == 2 end)
        return { text, said }
    """)
    assert text.count("requires") == 1
    assert said[0] == "spv-lsp: there is no spirv.module in this buffer"
    assert "cannot format this file: line 1" in said[1]


def test_a_client_that_declares_less(nvim):
    fixed, lens = nvim("""
        local function reopen_without(area, capability)
          vim.lsp.config("spv_lsp", { before_init = function(params) params.capabilities[area][capability] = nil end })
          vim.cmd.edit({ "blur.mlir", bang = true })
          local config = vim.tbl_extend("force", vim.lsp.config.spv_lsp, { name = capability })
          local client = vim.lsp.get_client_by_id(vim.lsp.start(config))
          wait_for("the server", function() return client.initialized end)
          return client
        end
        reopen_without("textDocument", "codeAction")
        wait_for_diagnostic("missing-capability")
        go_to("spirv.GroupNonUniformShuffleDown")
        vim.ui.select = function(actions, _, choose)
          assert(actions[1].action.edit == nil)
          choose(actions[1])
        end
        local fixed = edited_by(vim.lsp.buf.code_action)
        local client = reopen_without("workspace", "applyEdit")
        local document = { textDocument = vim.lsp.util.make_text_document_params() }
        return { fixed, client:request_sync("textDocument/codeLens", document, 60000).result[1].command }
    """)
    assert "GroupNonUniformShuffle, GroupNonUniformShuffleRelative]" in fixed
    assert lens["command"] == ""
    assert "write" not in lens["title"]


def test_completion_by_the_keys(nvim, project):
    (project / "keys.mlir").write_text(
        'spirv.func @f(%p: !spirv.ptr<i32, Workgroup>) "None" {\n'
        "  %0 = spirv.IAd\n"
        "  %1 = spirv.AtomicIIncrement <Device> <None> %p : !spirv.\n"
        "}\n"
        "!one = !spirv.rtar\n"
        "compute\n"
    )
    offered, text = nvim("""
        local child = with_keyboard("keys.mlir")
        local offered = child.complete("2GA")
        child.keys("<C-y>%a<Tab>%b<Tab>i32<Esc>")
        child.complete("3GA")
        child.keys("<C-y><Esc>")
        child.complete("5GA") -- a single match
        child.keys("<C-y>f32<Esc>")
        child.complete("GA")
        child.keys("<C-y><Esc>")
        return { offered, child.text() }
    """)
    assert offered == ["spirv.IAdd", "spirv.IAddCarry"]
    assert "%0 = spirv.IAdd %a, %b : i32\n" in text
    assert "%p : !spirv.ptr<i32, Workgroup>\n" in text
    assert "!one = !spirv.rtarray<f32>\n" in text
    assert 'spirv.EntryPoint "GLCompute" @main' in text


def test_a_long_file_gets_tokens_and_logs_no_error(nvim, project):
    (project / "long.mlir").write_text("".join(f"!t{number} = i32\n" for number in range(4000)))
    errors = nvim("""
        local errors, answered = {}, 0
        vim.lsp.log.error = function(...) table.insert(errors, vim.inspect({ ... })) end
        vim.api.nvim_create_autocmd("LspRequest", { callback = function(event)
          local request = event.data.request
          answered = answered + (request.type == "complete" and request.method:find("Tokens/full") and 1 or 0)
        end })
        open("long.mlir")
        wait_for("an answer", function() return answered > 0 end)
        local before = answered
        vim.api.nvim_buf_set_lines(0, 0, 0, true, { "", "!first = f32" })
        wait_for("an answer after the edit", function() return answered > before end)
        wait_for("tokens", function()
          vim.cmd("redraw!")
          local token = (vim.lsp.semantic_tokens.get_at_pos(0, 1, 1) or {})[1]
          return token and token.end_col == #"!first"
        end)
        return errors
    """)
    assert not errors


HEALTH = 'vim.cmd("checkhealth spv_lsp"); wait_for("the report", function() return text_of(0):find("running") end)'


def test_health_of_a_working_set_up(nvim):
    report = nvim(f'open("blur.mlir"); {HEALTH}; return text_of(0)')
    assert re.search(r"OK spv-lsp \d+\.\d+", report)
    assert "running for 1 buffer" in report
    assert not re.search("ERROR|WARNING", report)


def test_without_the_server_on_the_path(nvim, checkout, tmp_path):
    plugin = shutil.copytree(checkout / "editors/nvim", tmp_path / "clone/editors/nvim")
    report = nvim(f"{HEALTH}; return text_of(0)", plugin=plugin, path="")
    assert "ERROR `spv-lsp` is not an executable" in report
    assert 'vim.lsp.enable("spv_lsp")' in report

    (tmp_path / "clone/.venv").mkdir()
    (tmp_path / "clone/.venv/bin").symlink_to(sysconfig.get_path("scripts"))
    assert (
        nvim('open("blur.mlir"); return wait_for_diagnostic("missing-capability").lnum', plugin=plugin, path="") == 22
    )


def test_highlighting(nvim, project):
    (project / "tokens.mlir").write_text(
        '%r = spirv.Load "In\\22put" %p#1 : vector<4xf32> // the %note\n'
        '^next: "spirv.Undef"() {env = #spirv.vce<v1.3, [Shader]>} : !spirv.array<2 x i8> @main 0x1F 1.5e3 true\n'
        "memref<2x?xbf16>\n"
    )
    expected = {
        "%r": "Value",
        "spirv.Load": "Op",
        "put": "String",
        "22": "Escape",
        "#1": "Value",
        "vector": "Type",
        "4x": "Shape",
        "f32": "Element",
        "%note": "Comment",
        "^next": "Block",
        "spirv.Undef": "Op",
        "env": "Key",
        "#spirv.vce": "Attribute",
        "v1.3": "Version",
        "Shader": "Enum",
        "!spirv.array": "Type",
        "i8": "Type",
        "@main": "Symbol",
        "1F": "Number",
        "e3": "Number",
        "true": "Boolean",
        "?x": "Shape",
        "bf16": "Element",
    }
    found = nvim(f"""
        vim.cmd.edit("tokens.mlir")
        local groups = {{}}
        for token in pairs(vim.json.decode([[{json.dumps(expected)}]])) do
          go_to(token)
          groups[token] = vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1), "name"):sub(5)
        end
        return groups
    """)
    assert found == expected


def test_indentation_and_comments(nvim, project):
    text = (project / "blur.mlir").read_text() + dedent("""\
        func.func @loop(
          %n: i32,
          %go: i1) -> i32
            attributes {note = "a { in a string"} {
          // a ( in a comment
          spirv.mlir.loop {
            spirv.Branch ^header(%n : i32)
          ^header(%i: i32):
            spirv.BranchConditional %go,
            ^header(%i : i32), ^merge

          ^merge:
            spirv.mlir.merge
          }
          scf.if %go {
            "test.op"() ({
              "test.yield"() {set = affine_set<(d) : (d >= 0)>} : () -> ()
            }, {
            }) : () -> ()
          } else {
            scf.yield
          }
          return %n : i32
        }
    """)
    (project / "flat.mlir").write_text(re.sub(r"(?m)^ +", "", text))
    indented, last_line = nvim("""
        vim.cmd.edit("flat.mlir")
        vim.cmd("normal gg=G")
        local indented = text_of(0)
        vim.cmd("normal Ggcc")
        return { indented, vim.fn.getline("$") }
    """)
    assert indented == text
    assert last_line == "// }"


def test_help_opens_and_its_tags_are_fresh(nvim, checkout, project):
    shutil.copytree(checkout / "editors/nvim/doc", project / "doc")
    assert nvim('vim.cmd("helptags doc"); vim.cmd("help spv_lsp"); return vim.fn.expand("%:t")') == "spv_lsp.txt"
    assert (project / "doc/tags").read_text() == (checkout / "editors/nvim/doc/tags").read_text()


def test_a_log_is_recognised_and_its_lens_opens_a_diff(nvim, project):
    banner = "// -----// IR Dump After {} (flag) //----- //\n"
    smaller = NO_TARGET.replace("    %y = spirv.FAdd %x, %x : f64\n", "").replace("%y", "%x")
    (project / "k.log").write_text(banner.format("A") + NO_TARGET + banner.format("B") + smaller)
    sides = nvim("""
        vim.cmd.runtime("ftdetect/spv_lsp.lua") -- as at the start, where the plugin is on the path by then
        open("k.log")
        local client = vim.lsp.get_clients()[1]
        local params = { textDocument = vim.lsp.util.make_text_document_params() }
        local lens = vim.iter(client:request_sync("textDocument/codeLens", params, 60000).result):find(function(lens)
          return lens.command.title == "+1 -2 lines"
        end)
        client:exec_cmd(lens.command, { bufnr = 0 })
        wait_for("the diff", function() return vim.wo.diff end)
        return vim.tbl_map(text_of, vim.fn.tabpagebuflist())
    """)
    assert sides == [NO_TARGET, smaller]
