from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import BRANCHES, Facts, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-loop-misplaced", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A loop annotation stands where export does not look.

    Only `loop_annotation` on `llvm.br` and `llvm.cond_br` becomes `llvm.loop` metadata. Operations of other dialects
    may still pass theirs on, and are left alone.

    ## Example

    ```mlir
    llvm.func @spin() {
      llvm.br ^head
    ^head:
      llvm.br ^head {llvm.loop_annotation = #llvm.loop_annotation<mustProgress = true>}
    }
    ```

    ## Instead

    ```mlir
    llvm.func @spin() {
      llvm.br ^head
    ^head:
      llvm.br ^head {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
    }
    ```
    """
    for function in facts.document.functions if facts.used("loop_annotation") else ():
        for operation in function.operations:
            if not (operation.attributes and operation.name.startswith("llvm.")):
                continue
            for name, value in operation.attributes.items():
                is_right = name == "loop_annotation" and operation.name in BRANCHES
                if type(value) is Attribute and value.kind == "loop_annotation" and not is_right:
                    way_out = (
                        "Name it `loop_annotation`"
                        if operation.name in BRANCHES
                        else "Put it on the branch back to the loop's head"
                    )
                    message = f"export drops the loop annotation `{name}` of {title(operation)}. {way_out}"
                    yield facts.problem(operation, message, within=function)


def prefilter(scan: "ColumnScan") -> None:
    for name, positions, indexes in scan.properties:
        if name != "loop_annotation":
            scan.keep_operations(positions[scan.store.are(indexes, "loop_annotation")])
