-- A compiler's log with MLIR's dumps is MLIR, also when it is saved as `.log`.
vim.filetype.add({
  pattern = {
    [".*%.log"] = {
      function(_, buffer)
        for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, 200, false) or {}) do
          if line:find("// -----// IR Dump ", 1, true) then
            return "mlir"
          end
        end
      end,
      { priority = 1 },
    },
  },
})
