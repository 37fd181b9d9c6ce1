-- Runs a lit test in a terminal, and puts the places in its output into the quickfix list.
local tools = require("spv_lsp.tools")
local M = {}

local terminal -- the buffer of the last run

--- The quickfix items for lines such as `FILE:12:3: error: ...`. The name is compared as text, whatever it holds.
local function places_in(lines, name, buffer)
  local items = {}
  for _, line in ipairs(lines) do
    local _, name_end = line:find(name .. ":", 1, true)
    local row, column, kind, text = line:sub((name_end or #line) + 1):match("^(%d+):(%d+): (%a)%a+: (.-)\r?$")
    if row then
      table.insert(items, { bufnr = buffer, lnum = tonumber(row), col = tonumber(column), type = kind, text = text })
    end
  end
  return items
end

--- A new terminal below, in the window of the last one if that is still open. The cursor stays where it is.
local function start(command, name, buffer)
  local earlier = terminal and vim.api.nvim_buf_is_valid(terminal) and terminal
  terminal = vim.api.nvim_create_buf(false, true)
  local window = earlier and vim.fn.win_findbuf(earlier)[1]
  if window then
    vim.api.nvim_win_set_buf(window, terminal)
  else
    window = vim.api.nvim_open_win(terminal, false, { split = "below", win = -1, height = 15 })
  end
  if earlier then
    vim.api.nvim_buf_delete(earlier, { force = true })
  end
  local own = terminal
  vim.api.nvim_win_call(window, function()
    vim.fn.jobstart(command, {
      term = true,
      stdout_buffered = true,
      on_stdout = function(_, lines)
        if own == terminal and vim.api.nvim_buf_is_valid(buffer) then
          local is_ours = vim.fn.getqflist({ title = true }).title == "lit test"
          vim.fn.setqflist({}, is_ours and "r" or " ", { title = "lit test", items = places_in(lines, name, buffer) })
        end
      end,
    })
  end)
end

--- The server's own command, without the flags that only a server takes.
local function program_of(client)
  local words = {}
  for _, word in ipairs(type(client.config.cmd) == "table" and client.config.cmd or {}) do
    if vim.startswith(word, "--") then
      break
    end
    table.insert(words, word)
  end
  return #words > 0 and words or { require("spv_lsp").executable() }
end

--- `command` is that of a lens.
---@param client vim.lsp.Client
function M.run(client, buffer, command)
  if not tools.may_run(client, buffer, "run a test") then
    return
  end
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd.update()
  end)
  local params = { command = command.command, arguments = command.arguments }
  client:request("workspace/executeCommand", params, function(err, result)
    if err then
      vim.notify("spv-lsp: " .. err.message, vim.log.levels.ERROR)
      return
    end
    local words = vim.list_extend(program_of(client), result.arguments)
    for flag, key in pairs({ ["--tools"] = "toolsPath", ["--lit"] = "litPath" }) do
      local path = tools.path(client, key)
      vim.list_extend(words, path and { flag, path } or {})
    end
    start(words, result.arguments[2], buffer)
  end, buffer)
end

--- Run the buffer's test, or the chunk at the cursor.
function M.run_here(is_chunk)
  local buffer = vim.api.nvim_get_current_buf()
  local client = require("spv_lsp").client()
  if not client then
    return
  end
  local arguments = { vim.uri_from_bufnr(buffer), { line = vim.fn.line(".") - 1, character = 0 }, { chunk = is_chunk } }
  M.run(client, buffer, { command = "spv-lsp.runTest", arguments = arguments })
end

return M
