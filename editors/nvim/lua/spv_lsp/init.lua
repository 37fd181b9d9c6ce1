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

--- The client of the current buffer. If there is none, the user is told.
---@return vim.lsp.Client?
function M.client()
  local client = vim.lsp.get_clients({ name = "spv_lsp", bufnr = 0 })[1]
  if not client then
    vim.notify("spv-lsp is not attached to this buffer: see :checkhealth spv_lsp", vim.log.levels.WARN)
  end
  return client
end

--- Send a request about a position, by default the cursor's, and pass a successful answer on, with the client.
local function ask(method, on_result, position)
  local client = M.client()
  if not client then
    return
  end
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.position = position or params.position
  client:request(method, params, function(err, result)
    if err then
      vim.notify("spv-lsp: " .. err.message, vim.log.levels.ERROR)
    elseif result then
      on_result(result, client)
    end
  end, vim.api.nvim_get_current_buf()) -- given 0, Neovim would not send the latest changes first
end

--- Show what the module at the cursor requires, in a floating window. A second call enters the window.
---@param position? lsp.Position of another module
function M.show_requirements(position)
  ask("spv-lsp/requirements", function(report)
    if report.text == "" then
      vim.notify("spv-lsp: there is no spirv.module in this buffer")
      return
    end
    local lines = vim.split(report.text, "\n", { trimempty = true })
    vim.lsp.util.open_floating_preview(lines, "", { focus_id = "spv-lsp/requirements" })
  end, position)
end

--- Show the target at the cursor, the MLIR release that the buffer is read as, and the settings that are bad.
function M.show_target()
  ask("spv-lsp/status", function(status)
    local target = type(status.target) == "table" and status.target.detail or "No target here."
    local release = ("MLIR %d (%s)"):format(status.release, status.pinned and "pinned" or "detected")
    local parts = { target, release }
    if type(status.runsOn) == "string" then
      table.insert(parts, "The module " .. status.runsOn)
    end
    for _, problem in ipairs(status.problems or {}) do
      table.insert(parts, require("spv_lsp.settings").describe(problem))
    end
    local lines = vim.split(table.concat(parts, "\n"), "\n")
    vim.lsp.util.open_floating_preview(lines, "", { focus_id = "spv-lsp/status" })
  end)
end

--- Choose the preset and the devices, for as long as the server runs.
function M.pick_target()
  ask("spv-lsp/status", require("spv_lsp.settings").pick)
end

return M
