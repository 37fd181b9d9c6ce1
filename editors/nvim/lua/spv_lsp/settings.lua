-- The settings of a running server: those that are bad, and a picker for the preset and the devices.
local M = {}

--- The bad settings as the server last reported them, by client id.
---@type table<integer, string[]>
M.problems = {}

---@return string
function M.describe(problem)
  local where = "the editor's settings"
  if type(problem.location) == "table" then
    local file = vim.fn.fnamemodify(vim.uri_to_fname(problem.location.uri), ":~:.")
    where = ("%s:%d"):format(file, problem.location.range.start.line + 1)
  end
  return ("Bad setting in %s: %s"):format(where, problem.message)
end

--- Say when a setting turns bad, since its diagnostic is in a file that is seldom on the screen.
function M.take_problems(client_id, problems)
  local known, described = M.problems[client_id] or {}, vim.tbl_map(M.describe, problems)
  M.problems[client_id] = described
  for _, problem in ipairs(described) do
    if not vim.list_contains(known, problem) then
      vim.notify("spv-lsp: " .. problem, vim.log.levels.WARN)
      return -- :SpvTarget lists them all
    end
  end
end

--- Says so if it is.
local function is_overridden(status, key)
  local is_set = vim.list_contains(status.projectKeys, key)
  if is_set then
    vim.notify(("spv-lsp: spv-lsp.toml sets `%s`, and wins: change it there"):format(key), vim.log.levels.WARN)
  end
  return is_set
end

---@param client vim.lsp.Client
local function set(client, status, key, value)
  if is_overridden(status, key) then
    return
  end
  client.settings["spv-lsp"] = vim.tbl_extend("force", client.settings["spv-lsp"] or {}, { [key] = value })
  client:notify("workspace/didChangeConfiguration", { settings = client.settings })
end

--- `status` is the server's answer to spv-lsp/status.
---@param client vim.lsp.Client
function M.pick(status, client)
  local choices = {}
  local function offer(label, action)
    table.insert(choices, { label = label, action = action })
  end
  local function offer_preset(label, name, is_chosen)
    offer(label .. (is_chosen and " (chosen)" or ""), function()
      set(client, status, "target", name)
    end)
  end

  offer_preset("No preset", "", type(status.preset) ~= "string")
  for _, preset in ipairs(status.presets) do
    offer_preset(("%s: %s"):format(preset.name, preset.detail), preset.name, preset.name == status.preset)
  end
  local paths = vim.tbl_get(client.settings, "spv-lsp", "devices")
  paths = type(paths) == "table" and paths or {}
  offer("Add devices from a file or folder", function()
    if is_overridden(status, "devices") then
      return
    end
    vim.ui.input({ prompt = "An export of vulkaninfo or clinfo: ", completion = "file" }, function(path)
      if path and path ~= "" then
        set(client, status, "devices", vim.list_extend(vim.deepcopy(paths), { vim.fn.fnamemodify(path, ":p") }))
      end
    end)
  end)
  for _, path in ipairs(paths) do
    offer("Remove the devices of " .. vim.fn.fnamemodify(path, ":~:."), function()
      local others = vim.tbl_filter(function(other)
        return other ~= path
      end, paths)
      set(client, status, "devices", others)
    end)
  end

  local function label_of(choice)
    return choice.label
  end
  vim.ui.select(choices, { prompt = "Check against:", format_item = label_of }, function(choice)
    if choice then
      choice.action()
    end
  end)
end

return M
