from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.decoration.options import without_l1
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("decoration-prefetch-l1", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A `prefetch` asks for L1, which PVC cannot prefetch into.

    IGC warns, and makes L1 uncached. A hint with no control for level 0 asks for L1 too, since loads are cached there
    by default.

    ## Example

    ```llvm
    declare spir_func void @_Z20__spirv_ocl_prefetchPU3AS1il(i32 addrspace(1)*, i64)

    define spir_kernel void @scan(i32 addrspace(1)* %in) {
      %p = getelementptr i32, i32 addrspace(1)* %in, i64 1, !spirv.Decorations !0
      call spir_func void @_Z20__spirv_ocl_prefetchPU3AS1il(i32 addrspace(1)* %p, i64 1)
      ret void
    }

    !0 = !{!1, !2}
    !1 = !{i32 6442, i32 0, i32 1}
    !2 = !{i32 6442, i32 1, i32 1}
    ```

    ## Instead

    ```llvm
    declare spir_func void @_Z20__spirv_ocl_prefetchPU3AS1il(i32 addrspace(1)*, i64)

    define spir_kernel void @scan(i32 addrspace(1)* %in) {
      %p = getelementptr i32, i32 addrspace(1)* %in, i64 1, !spirv.Decorations !0
      call spir_func void @_Z20__spirv_ocl_prefetchPU3AS1il(i32 addrspace(1)* %p, i64 1)
      ret void
    }

    !0 = !{!1, !2}
    !1 = !{i32 6442, i32 0, i32 0}
    !2 = !{i32 6442, i32 1, i32 1}
    ```
    """
    for access in facts.accesses:
        subject, site, consumer, resolution = access
        if resolution.option and facts.is_moved_out_of_l1(access):
            listing = subject.listing
            message = (
                f"`pvc` cannot prefetch into L1, and the hint is {resolution.words}: "
                f"IGC warns, and uses `{without_l1(resolution.option).name}`. Make level 0 uncached"
            )
            can_fix = listing.can_grow or not resolution.settings[0].is_default
            fixes = (facts.change_to(listing, consumer.direction, ((0, 0),), "Make L1 uncached"),) if can_fix else ()
            yield facts.problem(facts.program.span_of(site), site, message, facts.decorated_here(subject), fixes=fixes)
