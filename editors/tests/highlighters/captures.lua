-- Prints the last capture over each character, for the query and the files in the arguments.
dofile("neovim/tree-sitter.lua")
local query = vim.treesitter.query.parse("tfsession", vim.fn.readblob(arg[1]))

local function captures(file)
  vim.cmd.edit(file)
  local lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
  local names = vim.tbl_map(function(line)
    return vim.fn["repeat"]({ "" }, vim.fn.strchars(line))
  end, lines)
  for id, node in query:iter_captures(vim.treesitter.get_parser():parse()[1]:root(), 0) do
    local first_row, first_byte, last_row, last_byte = node:range()
    for row = first_row, math.min(last_row, #lines - 1) do
      local line = lines[row + 1]
      local from = row == first_row and vim.str_utfindex(line, "utf-32", first_byte) or 0
      local to = vim.str_utfindex(line, "utf-32", row == last_row and last_byte or #line)
      for column = from + 1, to do
        names[row + 1][column] = query.captures[id]
      end
    end
  end
  return names
end

vim.lsp.enable("tfsession", false)
io.write(vim.json.encode(vim.tbl_map(captures, vim.list_slice(arg, 2))))
