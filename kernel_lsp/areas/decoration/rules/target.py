from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.decoration.flow import can_be_pointer
from kernel_lsp.areas.decoration.program import LOCAL_SPACE
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("decoration-target", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A cache control stands on something that is no pointer, or on a pointer to local memory.

    `!spirv.Decorations` decorates an instruction's result: on a load that is the loaded value, and a store has none. It
    belongs on the instruction that makes the pointer. Local (Workgroup) memory does not go through the caches.

    ## Example

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %v = load i32, ptr addrspace(1) %in, !spirv.Decorations !0
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 0, i32 0}
    ```

    ## Instead

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 0, i32 0}
    ```
    """
    for subject in facts.program.subjects:
        if not subject.listing.given:
            continue
        name = facts.name(subject)
        if not can_be_pointer(subject):
            what = "has no result" if subject.type == "void" else f"is `{subject.type}`, not a pointer"
            message = f"{name} {what}, so IGC ignores its cache controls. Decorate the pointer that is accessed"
        elif subject.type.removesuffix("*").endswith(LOCAL_SPACE):
            message = f"{name} points to local (Workgroup) memory, which may have no cache control. Drop it"
        else:
            continue
        yield facts.problem(facts.program.span(*subject.place), subject.site, message)
