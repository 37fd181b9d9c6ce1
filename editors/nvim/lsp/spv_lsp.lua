---@type vim.lsp.Config
return {
  cmd = { require("spv_lsp").executable() },
  filetypes = { "mlir" },
  root_markers = { "spv-lsp.toml", ".git" },
  capabilities = {
    -- Neovim refuses an edit that was made for an older version of the buffer, but does not say that it can.
    workspace = { workspaceEdit = { documentChanges = true } },
    experimental = { notifications = { "spv-lsp/settingProblems" }, runsTests = true, showsDiffs = true, lowers = true },
  },
  commands = {
    ["spv-lsp.runTest"] = function(command, context)
      local buffer = vim.uri_to_bufnr(command.arguments[1])
      require("spv_lsp.testing").run(vim.lsp.get_client_by_id(context.client_id), buffer, command)
    end,
    ["spv-lsp.lower"] = function(command, context)
      local buffer = vim.uri_to_bufnr(command.arguments[1])
      require("spv_lsp.lower").run(vim.lsp.get_client_by_id(context.client_id), buffer, true)
    end,
    ["spv-lsp.showChanges"] = function(command, context)
      require("spv_lsp.logs").show_changes(vim.lsp.get_client_by_id(context.client_id), command.arguments)
    end,
    -- The server would put the table of devices in a message.
    ["spv-lsp.showDevices"] = function(command)
      require("spv_lsp").show_requirements(command.arguments[2])
    end,
  },
  handlers = {
    ["spv-lsp/settingProblems"] = function(_, params, context)
      require("spv_lsp.settings").take_problems(context.client_id, params.problems)
    end,
  },
  -- Neovim sends `settings` only after the start; with them here too, the first diagnostics already follow them.
  before_init = function(params, config)
    params.initializationOptions = params.initializationOptions or vim.tbl_get(config, "settings", "spv-lsp")
  end,
  on_init = function(client)
    require("spv_lsp").watch_project_file(client)
  end,
  on_attach = function(client, buffer)
    require("spv_lsp.lower").watch_saves(client, buffer)
    -- Without this, CTRL-X CTRL-O in 0.11 inserts a snippet's label and not the snippet.
    if vim.fn.has("nvim-0.12") == 0 then
      vim.lsp.completion.enable(true, client.id, buffer)
    end
  end,
}
