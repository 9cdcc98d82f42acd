-- Findings, hovers, fixes and completion in the text.
local user = require("user")

local step, steps = user.steps()

function step.python()
  vim.cmd.edit("plain.py")
  local is_idle
  vim.schedule(function() -- Neovim starts a server from its queue.
    is_idle = true
  end)
  user.await("the queue run", function()
    return is_idle
  end)
  user.same(vim.lsp.get_clients({ _uninitialized = true }), {})
  vim.cmd.edit("host.py")
  local finding = user.finds("workitem-barrier-divergent")
  user.same(vim.fn.getline(finding.lnum + 1):sub(finding.col + 1, finding.col + 7), "barrier")
  user.holds(user.hover("delta"), "Kernel `delta`")
end

function step.squiggle_page_fix_and_save()
  vim.cmd.edit("scale.cpp")
  local finding = user.finds("jit-misspelt")
  user.same(user.text_of(0):sub(finding.col + 1, finding.end_col), '"JIT"')

  user.go_to('"JIT"')
  vim.cmd.KernelLsp("explain")
  user.shows("# jit-misspelt")
  vim.treesitter.get_parser():parse(true)
  user.go_to("`")
  local hidden = vim.iter(vim.treesitter.get_captures_at_cursor()):find("conceal")
  user.same({ hidden, vim.wo.conceallevel }, { "conceal", 2 })
  vim.cmd.normal("q")
  user.same(vim.wo.conceallevel, 0)
  vim.cmd.KernelLsp({ args = { "explain", "memory-race" } })
  user.shows("# memory-race")
  user.go_to([[^.\{200}]]) -- A paragraph is one line, which the window wraps.
  vim.cmd.normal("q")

  user.act("jit")
  user.shows('/* naïve 漢字 😀 */ __attribute__((annotate("jit", 1)))')
  user.finds()
  user.status_is("checked")
  user.holds(user.hover([[, \zs1]]), "count")
  vim.cmd.write()
  user.await("the manifest", function()
    return vim.uv.fs_stat(".kernel-lsp/manifests/scale.cpp.json")
  end)

  vim.cmd.KernelLsp("ir")
  user.shows("@_Z5scalei(")
  user.same({ vim.bo.filetype, vim.bo.modifiable }, { "llvm", false })
end

function step.a_kernel_with_no_annotation()
  vim.cmd.edit("smooth.cu")
  user.status_is("checked")
  user.lens("Kernel, checked, run in a group of 64")
  user.holds(user.hover("smooth"), "**checked**", "group of 64", "256 bytes", "**Barriers:** 1", "`taps` controls")
  vim.lsp.buf.document_symbol()
  user.shows("[Function] smooth")
  vim.cmd.lclose()
  user.go_to("taps")
  user.act("Specialize `taps`")
  user.shows('annotate("jit", /*taps=*/1)')

  vim.cmd("hide edit gpu.ll")
  user.status_is("checked")
  local hover = user.hover("clear")
  user.holds(hover, "**checked**")
  assert(not user.has(hover, "PoCL"), hover)
end

function step.completion()
  vim.cmd.edit("typing.cu")
  user.await("the server", user.client)
  user.holds(user.complete(", ta"), 'annotate("jit", /*taps=*/1')
  vim.cmd("hide edit new.cl")
  user.await("the server", user.client)
  user.same(user.complete("kern"), "kernel")
end

function step.opencl()
  vim.cmd.edit("pick.cl")
  user.status_is("checked")
  local hover = user.hover("pick")
  assert(vim.startswith(hover, "Kernel `pick`"), hover)
  user.holds(user.hover([[image, \zsnearest]]), "sampler_t nearest")
  vim.lsp.buf.definition()
  user.await("the definition", function()
    return vim.fn.line(".") == 1
  end)
  user.await("grey code", function()
    return (vim.lsp.semantic_tokens.get_at_pos(0, 4, 3) or {})[1]
  end)
  user.same(vim.lsp.semantic_tokens.get_at_pos(0, 4, 3)[1].type, "comment")

  user.go_to([[int \zsat]])
  vim.lsp.buf.document_highlight()
  user.await("four highlights", function()
    return #vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace("nvim.lsp.references"), 0, -1, {}) == 4
  end)
  vim.lsp.buf.rename("row")
  user.shows("out[4 * row + i] *= 2")

  vim.cmd([[7substitute/ {$//]])
  user.holds(user.finds("syntax-error").message, "`{` is missing")
  user.holds(user.status_is("not fully checked"), "does not compile")
end

function step.advice()
  vim.cmd.edit("advice.cl")
  local _, of_atom = user.finds("builtin-mistyped", "builtin-mistyped")
  user.holds(of_atom.message, "cl_khr_int64_base_atomics")
  user.go_to("min")
  user.act("`uint`")
  user.shows("min(n, (uint)m)")
  user.finds("builtin-mistyped")
end

function step.an_index_out_of_range()
  vim.cmd.edit("range.cpp")
  user.finds("jit-index-out-of-range")
  vim.cmd.write()
  user.is_told("no manifest is written (see line 1)")
  user.go_to("7")
  user.act("Remove")
  user.shows('annotate("jit", 1))')
  user.finds()
end

function step.a_lambda_that_a_library_launches()
  vim.cmd.edit("library/library.cpp")
  user.status_is("checked")
  user.finds()
  user.holds(user.hover("stride = "), "loops::kernel")
  vim.cmd.edit("unplugged/unplugged.cpp")
  user.same(user.finds("jit-no-plugin").lnum, 4)
end

return steps
