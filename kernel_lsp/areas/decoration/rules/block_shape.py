from collections.abc import Iterator

from kernel_lsp.areas.decoration.consumers import Consumer
from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.decoration.program import Site
from kernel_lsp.areas.decoration.shapes import Shape, broken_limit
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("decoration-block-shape", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A 2D block access has a shape that IGC rejects.

    Width, height and count must be constant powers of two within the hardware's limits, and the sub-group size 16, or
    32 in the SPIR-V spelling. With a cache control, an OpenCL built-in must also be one that IGC's library defines.

    ## Example

    ```llvm
    declare spir_func void @__spirv_Subgroup2DBlockPrefetchINTEL(i32, i32, i32, i32,
        ptr addrspace(1), i32, i32, i32, <2 x i32>)

    define spir_kernel void @scan(ptr addrspace(1) %in) {
      call spir_func void @__spirv_Subgroup2DBlockPrefetchINTEL(i32 2, i32 16, i32 64, i32 1,
          ptr addrspace(1) %in, i32 512, i32 64, i32 512, <2 x i32> zeroinitializer)
      ret void
    }
    ```

    ## Instead

    ```llvm
    declare spir_func void @__spirv_Subgroup2DBlockPrefetchINTEL(i32, i32, i32, i32,
        ptr addrspace(1), i32, i32, i32, <2 x i32>)

    define spir_kernel void @scan(ptr addrspace(1) %in) {
      call spir_func void @__spirv_Subgroup2DBlockPrefetchINTEL(i32 2, i32 16, i32 32, i32 1,
          ptr addrspace(1) %in, i32 512, i32 64, i32 512, <2 x i32> zeroinitializer)
      ret void
    }
    ```
    """
    hinted = {access.site.instruction for access in facts.accesses if access.resolution.option}
    sizes = {name: facts.program.sub_group_size(name) or 16 for name in {site.function for site, _ in facts.blocks}}
    for site, consumer in facts.blocks:
        if message := _complaint(facts, site, consumer, sizes[site.function], is_hinted=site.instruction in hinted):
            yield facts.problem(facts.program.span_of(site), site, message)


def _complaint(facts: Facts, site: Site, consumer: Consumer, sub_group_size: int, *, is_hinted: bool) -> str | None:
    shape, is_spirv = consumer.shape, consumer.pointer > 0
    if shape is None:
        return None
    if sub_group_size != 16 and not (is_spirv and sub_group_size == 32):
        allowed = "16 or 32" if is_spirv else "16"
        return f"`{consumer.name}` needs a sub-group size of {allowed}, not {sub_group_size}: IGC stops"
    if is_spirv:
        operands = site.instruction.operands[:4]
        for name, operand in zip(("element size", "width", "height", "count"), operands, strict=True):
            if operand.text.startswith("%"):
                return f"the {name} of a 2D block must be a constant: IGC stops, even if inlining would make it one"
        numbers = [operand.integer for operand in operands if operand.integer is not None]
        if len(numbers) < 4:  # A specialization constant, whose value comes later.
            return None
        shape = Shape(shape.operation, 8 * numbers[0], *numbers[1:])
    if reason := broken_limit(shape, facts.platform, sub_group_size):
        return f"IGC rejects a 2D block {shape.operation} of {shape.words} on `{facts.platform}`: {reason}"
    if is_hinted and not is_spirv and not shape.is_in_library:
        return (
            f"IGC's library has no `{consumer.name}` with cache controls, so the kernel does not link. "
            "Use the `__spirv_Subgroup2DBlock` spelling, or drop the hint"
        )
    return None
