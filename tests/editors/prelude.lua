-- What the scripts in test_neovim.py share. Each ends by returning the value that the test looks at.

local server_died = false

function wait_for(what, condition)
  vim.wait(60000, function()
    return server_died or condition()
  end, 10)
  assert(not server_died, "the server exited: see " .. vim.lsp.log.get_filename())
  if not condition() then
    local messages = vim.tbl_map(function(found)
      return found.message
    end, vim.diagnostic.get(0))
    error(("timed out waiting for %s; the diagnostics are %s"):format(what, vim.inspect(messages)))
  end
end

function diagnostic(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(found)
    return found.code == code
  end)
end

function wait_for_diagnostic(code)
  wait_for(code, function()
    return diagnostic(code) ~= nil
  end)
  return diagnostic(code)
end

function wait_until_clean()
  wait_for("no diagnostics", function()
    return #vim.diagnostic.get(0) == 0
  end)
end

--- Open a file, with the one line of set-up that a user needs.
function open(path)
  vim.lsp.config("spv_lsp", {
    on_exit = function()
      server_died = true
    end,
  })
  vim.lsp.enable("spv_lsp")
  vim.cmd.edit(path)
  wait_for("the server", function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "spv_lsp" }) == 1
  end)
end

function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\C\\V" .. text, "c") > 0, "not in the buffer: " .. text)
end

function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") .. "\n"
end

--- Run an action that the server answers with an edit, and return the new text.
function edited_by(action)
  local before = text_of(0)
  action()
  wait_for("an edit", function()
    return text_of(0) ~= before
  end)
  return text_of(0)
end

function floating_text()
  wait_for("a floating window", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  return text_of(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
end
