-- One CUDA file, served by clangd and by us.
local user = require("user")

local step, steps = user.steps()

local function shown(...)
  local expected = { ... }
  table.sort(expected)
  user.await(vim.inspect(expected), function()
    local found = vim.tbl_map(function(each)
      return ("%d %s %s"):format(each.lnum + 1, vim.diagnostic.severity[each.severity]:lower(), each.source)
    end, user.findings())
    table.sort(found)
    return vim.deep_equal(found, expected)
  end)
end

local function times(text, words)
  return #vim.split(text, words, { plain = true }) - 1
end

function step.beside_clangd()
  vim.lsp.config("clangd", { cmd = { "clangd", "--background-index=false" }, filetypes = { "cuda" } })
  vim.lsp.enable("clangd")
  vim.cmd.edit("shift.cu")
  -- Races come last, so nothing more is on its way.
  shown("5 warn kernel-lsp", "10 warn clang")
  user.finds("memory-race", "-Wdivision-by-zero")

  local hover = user.hover("shift")
  user.same({ times(hover, "void shift(float *out)"), times(hover, "Kernel `shift`") }, { 1, 1 })
  hover = user.hover([[= \zstile]])
user.same({ times(hover, "variable `tile`"), times(hover, "bank conflict") }, { 1, 1 })

  user.act("Insert a barrier")
  shown("11 warn clang")

  -- An ordinary error is clangd's to tell and to fix. We only note what it kept us from checking.
  vim.fn.setline(11, "  return blokcs;")
  shown("11 error clang", "11 info kernel-lsp")
  user.go_to("blokcs")
  user.act("blocks")
  shown()
end

user.run(steps)
