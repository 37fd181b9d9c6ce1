-- :checkhealth spv_lsp
local M = {}

local function check_server(cmd)
  if type(cmd) ~= "table" then
    vim.health.info("`cmd` is a function, so the server was not tried")
    return
  end
  if vim.fn.executable(cmd[1]) == 0 then
    vim.health.error(("`%s` is not an executable"):format(cmd[1]), {
      "Install the server with `pipx install PATH/TO/spv-lsp`.",
      'Or name it: `vim.lsp.config("spv_lsp", { cmd = { "/path/to/spv-lsp" } })`.',
    })
    return
  end
  local started, process = pcall(vim.system, vim.list_extend(vim.deepcopy(cmd), { "--version" }), { text = true })
  local result = started and process:wait(30000) or { code = -1, stderr = tostring(process) }
  if result.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(result.stdout), vim.fn.exepath(cmd[1])))
  else
    vim.health.error(
      ("`%s --version` failed: %s"):format(table.concat(cmd, " "), vim.trim(result.stderr or "")),
      "Install the server again, with Python 3.11 or newer."
    )
  end
end

local function check_clients()
  -- is_enabled is newer than vim.lsp.enable itself.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled("spv_lsp") then
    vim.health.warn("spv_lsp is not enabled", 'Add `vim.lsp.enable("spv_lsp")` to init.lua.')
  end
  local clients = vim.lsp.get_clients({ name = "spv_lsp" })
  for _, client in ipairs(clients) do
    local buffers = vim.tbl_count(client.attached_buffers)
    vim.health.ok(("running for %d buffer(s) in %s"):format(buffers, client.root_dir or "no project"))
    for _, problem in ipairs(require("spv_lsp.settings").problems[client.id] or {}) do
      vim.health.warn(problem)
    end
  end
  if #clients == 0 then
    vim.health.info("not running: it starts with the first .mlir file")
  end
end

function M.check()
  vim.health.start("spv-lsp")
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error("Neovim 0.11 or newer is needed")
    return
  end
  check_server(vim.lsp.config.spv_lsp.cmd)
  check_clients()
end

return M
