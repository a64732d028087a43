-- Opens the file in the arguments, and prints what Neovim makes of it.
vim.cmd.edit(arg[1])
local buffer = vim.api.nvim_get_current_buf()

local function await(what, list)
  assert(vim.wait(20000, function()
    return #list() > 0
  end), "no " .. what)
  return list()
end

local function request(method, line, character)
  local params = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = line, character = character } }
  return assert(vim.lsp.get_clients({ bufnr = buffer })[1]:request_sync(method, params, 20000, buffer)).result
end

local seen = { syntax = vim.fn.synIDattr(vim.fn.synID(3, 1, 0), "name"), commentstring = vim.bo.commentstring }
seen.diagnostics = vim.tbl_map(function(diagnostic)
  return { code = diagnostic.code, line = diagnostic.lnum + 1 }
end, await("diagnostic", vim.diagnostic.get))
seen.hints = vim.tbl_map(function(hint)
  return hint.inlay_hint.label
end, await("hint", vim.lsp.inlay_hint.get))
seen.hover = request("textDocument/hover", 3, 16).contents.value

vim.api.nvim_buf_set_lines(0, 3, 4, true, { "growth" })
seen.completions = vim.tbl_map(function(item)
  return item.label
end, request("textDocument/completion", 3, 6).items)

io.write(vim.json.encode(seen))
