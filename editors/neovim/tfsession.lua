-- Colours and the language server, for Neovim 0.11 or later. Load it from init.lua with `dofile`.
local editors = vim.fs.dirname(vim.fs.dirname(debug.getinfo(1, "S").source:sub(2)))

vim.opt.runtimepath:append(editors .. "/vim")
vim.filetype.add({ extension = { tfsession = "tfsession" } })

vim.lsp.config("tfsession", {
  cmd = { "tfsession", "lsp" },
  filetypes = { "tfsession" },
  root_markers = { ".git" },
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("tfsession")
