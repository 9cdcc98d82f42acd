--- Gives the file type of the first pattern that the file's first line of text matches, or else `ours`.
local function unless_it_starts(ours, others)
  return function(_, buffer)
    local lines = buffer and buffer >= 0 and vim.api.nvim_buf_get_lines(buffer, 0, 100, false) or {}
    local first = vim.iter(lines):find(function(line)
      return line:find("%S")
    end)
    for pattern, filetype in pairs(others) do
      if first and first:find("^%s*" .. pattern) then
        return filetype
      end
    end
    return ours
  end
end

vim.filetype.add({
  extension = {
    cl = unless_it_starts("opencl", { ["[(;]"] = "lisp", ["#[|+!-]"] = "lisp" }),
    clcpp = "opencl",
    opencl = "opencl",
    -- As CUDA, it keeps clangd, tree-sitter and C++ highlighting. The server goes by the file's name.
    hip = "cuda",
    ll = unless_it_starts("llvm", { ["/[*/]"] = "lex", ["%%[{%%]"] = "lex", ["%%option%s+%a"] = "lex" }),
    llir = "llvm",
    spvasm = "spirv",
    mlir = "mlir",
  },
})
