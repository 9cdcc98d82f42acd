from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.decoration.program import Subject
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("decoration-hint-fragile", Severity.INFO)
def check(facts: Facts) -> Iterator[Problem]:
    """Whether a hint survives depends on the tools that the module goes through.

    With opaque pointers, the SPIR-V translator puts an `OpBitcast` between a GEP and an access of another type, and the
    hint stays behind it. And an IGC that is built with opaque pointers, which is the default, ignores every hint on
    OpenCL's `prefetch`.

    ## Example

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i8, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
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
    for subject, site, consumer, resolution in facts.accesses:
        if consumer.kind == "prefetch":
            message = (
                "an IGC with opaque pointers, which is its default, ignores the hint on a `prefetch`. "
                "A block prefetch keeps it"
            )
        elif not consumer.name and (pointee := _pointee(subject)) not in (None, site.instruction.type):
            message = (
                f"{facts.name(subject)} indexes `{pointee}` and this {consumer.kind} is of `{site.instruction.type}`: "
                "the SPIR-V translator may put a cast between them, which loses the hint. Index with the accessed type"
            )
        else:
            continue
        if resolution.option and not facts.program.has_typed_pointers:
            yield facts.problem(facts.program.span_of(site), site, message, facts.decorated_here(subject))


def _pointee(subject: Subject) -> str | None:
    """What the translator takes an opaque pointer to point to, where its GEP plainly tells."""
    maker = subject.site.instruction if subject.site and subject.role == "value" else None
    if maker is None or maker.opcode != "getelementptr" or not subject.type.startswith("ptr"):
        return None
    pointee = maker.type
    for _ in maker.operands[2:]:
        if not pointee.startswith("["):
            return None
        pointee = pointee.partition(" x ")[2][:-1]
    return pointee
