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
  local window = vim.b.lsp_floating_preview
  local text = text_of(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  vim.b.lsp_floating_preview = nil
  return text
end

--- A list that fills with what the plugin and the server tell the user.
function record_notifications()
  local said = {}
  vim.notify = function(message)
    table.insert(said, message)
  end
  vim.lsp.handlers["window/showMessage"] = function(_, params)
    vim.notify(params.message)
  end
  return said
end

--- A second Neovim with a file open. A script cannot be in Insert mode itself, but it can send keys to another.
function with_keyboard(path)
  local channel = vim.fn.jobstart({ vim.v.progpath, "--clean", "--headless", "-n", "--embed" }, { rpc = true })
  local function lua(code, ...)
    return vim.rpcrequest(channel, "nvim_exec_lua", code, { ... })
  end
  local set_up = "local runtime, prelude, path = ...; vim.o.runtimepath = runtime; dofile(prelude); open(path)"
  lua(set_up, vim.o.runtimepath, debug.getinfo(1, "S").source:sub(2), path)
  local child = {}
  --- One key at a time, and each is handled before the next request is.
  function child.keys(keys)
    for key in keys:gsub("<[%w-]+>", "\0%0\0"):gmatch("%Z+") do
      vim.rpcrequest(channel, "nvim_input", key)
      lua("")
    end
  end
  --- Press keys and then CTRL-X CTRL-O, and return the labels in the menu.
  function child.complete(keys)
    child.keys(keys .. "<C-x><C-o>")
    wait_for("the menu", function()
      return lua("return vim.fn.pumvisible()") == 1
    end)
    return lua("return vim.tbl_map(function(item) return item.abbr end, vim.fn.complete_info().items)")
  end
  function child.text()
    return lua("return text_of(0)")
  end
  return child
end
