if vim.b.did_indent then
  return
end
vim.b.did_indent = 1

vim.bo.indentexpr = "v:lua.require'spv_lsp.indent'.of(v:lnum)"
vim.bo.indentkeys = "0},0),0],0<>>,<:>,0=attributes,0=requires,!^F,o,O"
vim.b.undo_indent = "setlocal indentexpr< indentkeys<"
