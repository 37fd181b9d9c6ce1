-- Shows what a pass changed, as a diff in a tab page of its own.
local M = {}

local function show_side(name, text)
  local buffer = vim.api.nvim_get_current_buf()
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, "\n", { trimempty = true }))
  for option, value in pairs({ buftype = "nofile", bufhidden = "wipe", syntax = "mlir", modifiable = false }) do
    vim.bo[buffer][option] = value
  end
  vim.wo.winbar = name:gsub("%%", "%%%%") -- a pass's name stays text
  vim.cmd.diffthis()
end

--- `arguments` are those of a lens: the log's URI and a position in a dump.
---@param client vim.lsp.Client
function M.show_changes(client, arguments)
  local params = { command = "spv-lsp.showChanges", arguments = arguments }
  client:request("workspace/executeCommand", params, function(err, changes)
    if err then
      vim.notify("spv-lsp: " .. err.message, vim.log.levels.WARN)
      return
    end
    vim.cmd.tabnew()
    show_side("Before", changes.before)
    vim.cmd("rightbelow vnew")
    show_side(changes.title, changes.after)
  end, vim.uri_to_bufnr(arguments[1]))
end

return M
