---@type vim.lsp.Config
return {
  cmd = { require("spv_lsp").executable() },
  filetypes = { "mlir" },
  root_markers = { "spv-lsp.toml", ".git" },
  -- Neovim sends `settings` only after the start; with them here too, the first diagnostics already follow them.
  before_init = function(params, config)
    params.initializationOptions = params.initializationOptions or vim.tbl_get(config, "settings", "spv-lsp")
  end,
  on_init = function(client)
    require("spv_lsp").watch_project_file(client)
  end,
}
