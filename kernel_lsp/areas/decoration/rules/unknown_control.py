from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.decoration.options import CONTROLS, control_word
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("decoration-unknown-control", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A cache control's number stands for no control.

    Loads have the controls 0 to 4, and stores 0 to 3. With any other, IGC drops the pointer's whole hint.

    ## Example

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 0, i32 5}
    ```

    ## Instead

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 0, i32 2}
    ```
    """
    for subject, direction, controls in facts.controls():
        valid = range(len(CONTROLS[direction]))
        for each in controls:
            if each.control not in valid:
                known = ", ".join(f"{number} {control_word(direction, number)}" for number in valid)
                message = f"{each.control} is no {direction.word} control: IGC drops the hint. Use one of {known}"
                yield facts.problem(each.operand_spans[1], subject.site, message, facts.decorated_here(subject))
