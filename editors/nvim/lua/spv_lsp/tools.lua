-- Where the user's LLVM tools are, and whether they may run.
local M = {}

--- The setting `toolsPath`, `litPath` or `mlirOpt`. A relative path starts at the project's folder.
---@param client vim.lsp.Client
---@param key "toolsPath"|"litPath"|"mlirOpt"
---@return string?
function M.path(client, key)
  local value = vim.tbl_get(client.settings, "spv-lsp", key)
  if type(value) ~= "string" or value == "" then
    return nil
  end
  local path = vim.fs.normalize(value, { expand_env = false })
  local is_on_path = key ~= "toolsPath" and not value:find("[/\\]")
  if is_on_path or vim.fn.isabsolutepath(path) == 1 then
    return path
  end
  return vim.fs.joinpath(client.root_dir or vim.fn.getcwd(), path)
end

--- Whether the user trusts the buffer's project, or else its folder. Neovim asks once, and remembers: see :trust.
---@param client vim.lsp.Client
---@param action string such as "run a test"
---@return boolean
function M.may_run(client, buffer, action)
  local folder = client.root_dir or vim.fs.dirname(vim.api.nvim_buf_get_name(buffer))
  if vim.secure.read(folder) then
    return true
  end
  vim.notify(("spv-lsp can %s only in a trusted folder: see :help trust"):format(action), vim.log.levels.WARN)
  return false
end

return M
