-- Opens the file named, presses the keys that a user would, and prints what it saw as JSON.

local function await(what, probe)
  local _, found = vim.wait(30000, function()
    local value = probe()
    return value ~= nil, value
  end, 10)
  return assert(type(found) == "table" and found, "no " .. what .. " came")
end

local function go_to(word)
  vim.fn.cursor(4, 1)
  assert(vim.fn.search(word, "c") > 0)
end

vim.cmd.edit(arg[1])
local seen = { captures = {} }

vim.treesitter.get_parser():parse()
for _, word in ipairs({ "fn", "total", "Int", "seven" }) do
  go_to(word)
  seen.captures[word] = table.remove(vim.treesitter.get_captures_at_cursor())
end
seen.fold_levels = vim.tbl_map(vim.fn.foldlevel, vim.fn.range(1, vim.fn.line("$")))
seen.indent_captures = vim.treesitter.query.get("hird", "indents").captures

local diagnostics = await("diagnostic", function()
  return vim.diagnostic.get(0)[1] and vim.diagnostic.get(0)
end)
seen.diagnostics = vim.tbl_map(function(d)
  local lines = vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})
  return { code = d.code, text = table.concat(lines, "\n") }
end, diagnostics)

go_to("price")
vim.cmd.normal("K")
local hover = await("hover", function()
  local window = vim.b.lsp_floating_preview
  return window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
end)
seen.hover = table.concat(hover, "\n")

vim.cmd.normal(vim.keycode("<C-]>"))
seen.jump = { file = vim.fn.expand("%:t"), line = vim.fn.line("."), word = vim.fn.expand("<cword>") }

io.write(vim.json.encode(seen))
