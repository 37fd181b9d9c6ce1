-- No did_ftplugin guard: the commands are wanted beside another plugin for MLIR too.
vim.bo.commentstring = "// %s"
vim.bo.comments = ":///,://"
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.bo.softtabstop = -1
vim.opt_local.formatoptions:remove("t")
-- Without a menu for a single match, CTRL-Y would not accept it but copy a character from the line above.
vim.cmd("setlocal completeopt+=menuone")

vim.api.nvim_buf_create_user_command(0, "SpvRequirements", function()
  require("spv_lsp").show_requirements()
end, { desc = "Show what the module at the cursor requires" })
vim.api.nvim_buf_create_user_command(0, "SpvTarget", function()
  require("spv_lsp").show_target()
end, { desc = "Show the target at the cursor and the MLIR release" })
vim.api.nvim_buf_create_user_command(0, "SpvPick", function()
  require("spv_lsp").pick_target()
end, { desc = "Choose the preset and the devices to check against" })
vim.api.nvim_buf_create_user_command(0, "SpvLower", function(command)
  require("spv_lsp.lower").run_here(command.bang)
end, { bang = true, desc = "Lower this file with your mlir-opt; with !, stop that" })
vim.api.nvim_buf_create_user_command(0, "SpvTest", function()
  require("spv_lsp.testing").run_here(false)
end, { desc = "Run this lit test" })
vim.api.nvim_buf_create_user_command(0, "SpvTestChunk", function()
  require("spv_lsp.testing").run_here(true)
end, { desc = "Run the chunk of this lit test that the cursor is in" })

vim.b.undo_ftplugin = (vim.b.undo_ftplugin and vim.b.undo_ftplugin .. " | " or "")
  .. "setlocal commentstring< comments< expandtab< shiftwidth< softtabstop< formatoptions< completeopt<"
  .. " | silent! delcommand -buffer SpvRequirements | silent! delcommand -buffer SpvTarget"
  .. " | silent! delcommand -buffer SpvPick | silent! delcommand -buffer SpvLower"
  .. " | silent! delcommand -buffer SpvTest | silent! delcommand -buffer SpvTestChunk"
