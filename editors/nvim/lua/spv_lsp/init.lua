-- What spv-lsp offers beyond standard LSP. See :help spv_lsp.
local M = {}

local checkout = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h:h")

--- The server to run: the one on PATH, else the one in the .venv of the checkout that this plugin lies in.
---@return string
function M.executable()
  if vim.fn.executable("spv-lsp") == 0 then
    for _, folder in ipairs({ "bin", "Scripts" }) do
      local path = vim.fn.exepath(vim.fs.joinpath(checkout, ".venv", folder, "spv-lsp"))
      if path ~= "" then
        return path
      end
    end
  end
  return "spv-lsp"
end

--- Tell the server when spv-lsp.toml is written, since Neovim watches no files on Linux by default.
---@param client vim.lsp.Client
function M.watch_project_file(client)
  vim.api.nvim_create_autocmd("BufWritePost", {
    group = vim.api.nvim_create_augroup("spv_lsp", { clear = false }),
    pattern = "spv-lsp.toml",
    callback = function(event)
      if client:is_stopped() then
        return true -- deletes the autocommand
      end
      local change = { uri = vim.uri_from_fname(event.match), type = vim.lsp.protocol.FileChangeType.Changed }
      client:notify("workspace/didChangeWatchedFiles", { changes = { change } })
    end,
  })
end

--- Send a request about the cursor's position, and pass a successful answer on.
local function ask(method, on_result)
  local client = vim.lsp.get_clients({ name = "spv_lsp", bufnr = 0 })[1]
  if not client then
    vim.notify("spv-lsp is not attached to this buffer: see :checkhealth spv_lsp", vim.log.levels.WARN)
    return
  end
  client:request(method, vim.lsp.util.make_position_params(0, client.offset_encoding), function(err, result)
    if err then
      vim.notify("spv-lsp: " .. err.message, vim.log.levels.ERROR)
    elseif result then
      on_result(result)
    end
  end, 0)
end

--- Show what the module at the cursor requires, in a floating window. A second call enters the window.
function M.show_requirements()
  ask("spv-lsp/requirements", function(report)
    local lines = vim.split(report.text, "\n", { trimempty = true })
    vim.lsp.util.open_floating_preview(lines, "", { focus_id = "spv-lsp/requirements" })
  end)
end

--- Show the target at the cursor and the MLIR release that the buffer is read as.
function M.show_target()
  ask("spv-lsp/status", function(status)
    local target = type(status.target) == "table" and status.target.detail or "No target here."
    local release = ("MLIR %d (%s)"):format(status.release, status.pinned and "pinned" or "detected")
    local lines = vim.split(target .. "\n" .. release, "\n")
    vim.lsp.util.open_floating_preview(lines, "", { focus_id = "spv-lsp/status" })
  end)
end

return M
