from collections.abc import Iterator

from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity
from kernel_lsp.model.unchecked import Unchecked


@rule("syntax-error", Severity.ERROR)
def check(unchecked: Unchecked) -> Iterator[Problem]:
    """The file is not valid in its language.

    The message is the compiler's own where there is one. In C, C++, CUDA and HIP, ordinary errors are left to clangd,
    and show here only as the reason of a `not-checked` note.

    ## Example

    ```llvm
    define i32 @twice(i32 %n) {
      ret i32 %sum
    }
    ```

    ## Instead

    ```llvm
    define i32 @twice(i32 %n) {
      %sum = add i32 %n, %n
      ret i32 %sum
    }
    ```
    """
    for error in dict.fromkeys(unchecked.syntax_errors):
        yield Problem(error.span, error.message, error.fixes, error.related)
