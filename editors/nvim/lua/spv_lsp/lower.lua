-- :SpvLower runs the user's mlir-opt, shows the SPIR-V beside the source, and ties their lines together.
local tools = require("spv_lsp.tools")
local M = {}

local findings = vim.api.nvim_create_namespace("spv_lsp.lower")
local highlights = vim.api.nvim_create_namespace("spv_lsp.lower.lines")
local states = {} -- by the source's buffer: the result's `buffer`, its `origins`, and the `request` that is going on

local function clear_highlights(source, state)
  for _, buffer in ipairs({ source, state.buffer }) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_clear_namespace(buffer, highlights, 0, -1)
    end
  end
end

local function show_matching_lines(source, state)
  local line, is_result = vim.fn.line(".") - 1, vim.api.nvim_get_current_buf() == state.buffer
  local other = is_result and source or state.buffer
  clear_highlights(source, state)
  local rows = {}
  for row, origin in ipairs(vim.api.nvim_buf_is_valid(other) and state.origins or {}) do
    if is_result and row - 1 == line and type(origin) == "number" then
      table.insert(rows, origin)
    elseif not is_result and origin == line then
      table.insert(rows, row - 1)
    end
  end
  for _, row in ipairs(rows) do
    vim.api.nvim_buf_set_extmark(other, highlights, row, 0, { line_hl_group = "LspReferenceText", strict = false })
  end
  for _, window in ipairs(rows[1] and vim.fn.win_findbuf(other) or {}) do
    vim.api.nvim_win_set_cursor(window, { math.min(rows[1] + 1, vim.api.nvim_buf_line_count(other)), 0 })
  end
end

local function state_of(source)
  if states[source] and vim.api.nvim_buf_is_valid(states[source].buffer) then
    return states[source]
  end
  local state = { buffer = vim.api.nvim_create_buf(false, true), origins = {} }
  states[source] = state
  vim.bo[state.buffer].syntax = "mlir"
  local group = vim.api.nvim_create_augroup("spv_lsp.lower." .. source, {})
  for _, buffer in ipairs({ source, state.buffer }) do
    vim.api.nvim_create_autocmd("CursorMoved", {
      group = group,
      buffer = buffer,
      callback = function()
        show_matching_lines(source, state)
      end,
    })
  end
  vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI" }, {
    group = group,
    buffer = source,
    callback = function() -- lines may have moved, and a finding may be mended
      if vim.b[source].changedtick ~= state.tick then
        state.origins = {}
        vim.diagnostic.reset(findings, source)
        clear_highlights(source, state)
      end
    end,
  })
  return state
end

local function as_diagnostic(source, client, found)
  local function column(position)
    local text = vim.api.nvim_buf_get_lines(source, position.line, position.line + 1, false)[1] or ""
    return vim.str_byteindex(text, client.offset_encoding, position.character, false)
  end
  local start, finish = found.range.start, found.range["end"]
  return {
    lnum = start.line,
    col = column(start),
    end_lnum = finish.line,
    end_col = column(finish),
    severity = found.severity,
    message = found.message,
    code = found.code,
    source = found.source,
  }
end

local function show(source, client, answer, opens_result)
  local state = state_of(source)
  local is_current = vim.b[source].changedtick == state.tick
  state.origins = is_current and answer.origins or {}
  vim.diagnostic.set(
    findings,
    source,
    vim.tbl_map(function(found)
      return as_diagnostic(source, client, found)
    end, is_current and answer.diagnostics or {})
  )
  local failure = "The compiler failed. Its errors are marked in the source."
  local text = answer.text ~= "" and answer.text or "// " .. failure
  vim.bo[state.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(state.buffer, 0, -1, false, vim.split(text, "\n", { trimempty = true }))
  vim.bo[state.buffer].modifiable = false
  if opens_result and answer.text == "" then
    vim.notify("spv-lsp: " .. failure, vim.log.levels.ERROR)
  elseif opens_result and #vim.fn.win_findbuf(state.buffer) == 0 then
    vim.api.nvim_open_win(state.buffer, false, { split = "right", win = vim.fn.win_findbuf(source)[1] })
  end
  if opens_result and answer.remark ~= "" then
    vim.notify("spv-lsp: " .. answer.remark)
  end
end

--- Stop the buffer's run, if one is going on.
function M.cancel(client, source)
  local state = states[source]
  if state and state.request then
    client:cancel_request(state.request)
    state.request = nil
  end
end

---@param client vim.lsp.Client
function M.run(client, source, opens_result)
  if not tools.may_run(client, source, "run your compiler") then
    return
  end
  local state = state_of(source)
  state.opens_result = opens_result or (state.request ~= nil and state.opens_result) -- as the run that this replaces
  M.cancel(client, source)
  local compiler = {
    program = tools.path(client, "mlirOpt") or "mlir-opt",
    tools = tools.path(client, "toolsPath"),
    seconds = vim.tbl_get(client.settings, "spv-lsp", "lowerTimeout"),
  }
  local params = { command = "spv-lsp.runCompiler", arguments = { vim.uri_from_bufnr(source), compiler } }
  local _, request
  _, request = client:request("workspace/executeCommand", params, function(err, answer)
    if state.request ~= request or not vim.api.nvim_buf_is_valid(source) then
      return
    end
    state.request = nil
    if err then
      vim.diagnostic.reset(findings, source)
      vim.notify("spv-lsp: " .. err.message, vim.log.levels.ERROR)
    else
      show(source, client, answer, state.opens_result)
    end
  end, source)
  state.request, state.tick = request, vim.b[source].changedtick
end

--- With the setting `lowerOnSave`, lower a buffer that holds a kernel each time it is written.
function M.watch_saves(client, source)
  vim.api.nvim_create_autocmd("BufWritePost", {
    group = vim.api.nvim_create_augroup("spv_lsp.lower.saves." .. source, {}),
    buffer = source,
    callback = function()
      local is_on = vim.tbl_get(client.settings, "spv-lsp", "lowerOnSave") == true and not client:is_stopped()
      if is_on and vim.fn.search([[\<gpu\.\(module\|launch\)\>]], "nwc") > 0 then
        M.run(client, source, false)
      end
    end,
  })
end

--- For the user's command. With `stops`, it ends the run instead.
function M.run_here(stops)
  local source = vim.api.nvim_get_current_buf()
  local client = require("spv_lsp").client()
  if client and stops then
    M.cancel(client, source)
  elseif client then
    M.run(client, source, true)
  end
end

return M
