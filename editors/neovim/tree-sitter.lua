-- Colours from tree-sitter in place of the Vim syntax file. Build the parser, and load this after tfsession.lua.
local grammar = vim.fs.dirname(vim.fs.dirname(debug.getinfo(1, "S").source:sub(2))) .. "/tree-sitter"

assert(vim.treesitter.language.add("tfsession", { path = grammar .. "/tfsession.so" }))
vim.treesitter.query.set("tfsession", "highlights", vim.fn.readblob(grammar .. "/queries/highlights.scm"))

vim.api.nvim_create_autocmd("FileType", {
  pattern = "tfsession",
  callback = function(event)
    vim.treesitter.start(event.buf)
  end,
})
