// Each fault that a prefilter looks for. `faults-22.mlirbc` is what `mlir-opt --emit-bytecode` 22 makes of this.
#file = #llvm.di_file<"a.c" in ".">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true, emissionKind = Full>
#nameless = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C, file = <"" in ".">, isOptimized = true, emissionKind = Full>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
#alias = #llvm.di_derived_type<tag = DW_TAG_typedef, baseType = #int>
#declared = #llvm.di_subprogram<name = "declared">
#types = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "types", subprogramFlags = Definition>
#uses = #llvm.di_subprogram<id = distinct[3]<>, compileUnit = #unit, name = "uses", subprogramFlags = Definition>
#other = #llvm.di_subprogram<id = distinct[4]<>, compileUnit = #unit, name = "other", subprogramFlags = Definition>
#shared = #llvm.di_subprogram<id = distinct[5]<>, compileUnit = #unit, name = "shared", subprogramFlags = Definition>
#absent = #llvm.di_subprogram<id = distinct[6]<>, compileUnit = #unit, name = "absent", subprogramFlags = Definition>
#unnamed = #llvm.di_subprogram<id = distinct[7]<>, compileUnit = #nameless, name = "unnamed", subprogramFlags = Definition>
#retains = #llvm.di_subprogram<id = distinct[8]<>, compileUnit = #unit, name = "retains", subprogramFlags = Definition, retainedNodes = #int>
#x = #llvm.di_local_variable<scope = #uses, name = "x", arg = 1, type = #alias>

llvm.func @types(%x: i32) {
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_basic_type<tag = DW_TAG_member, name = "tag">> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_derived_type<tag = DW_TAG_variable, name = "not static", baseType = #int>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_derived_type<tag = DW_TAG_typedef, baseType = #int, dwarfAddressSpace = 1>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_derived_type<tag = DW_TAG_ptr_to_member_type, baseType = #int, extraData = #llvm.di_namespace<exportSymbols = false>>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_subroutine_type<types = #int>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_array_type, name = "no base">> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_structure_type, rank = <[DW_OP_deref]>>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_structure_type, flags = "LValueReference|RValueReference">> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, flags = Vector>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, flags = Vector, elements = #int>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_structure_type, elements = #llvm.di_null_type>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, elements = #llvm.di_subrange<count = -2>>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_structure_type, scope = #llvm.di_module<file = #file>>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_structure_type, elements = #llvm.di_subprogram<name = "line", line = 3>>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_composite_type<tag = DW_TAG_structure_type, elements = #llvm.di_subprogram<name = "unit", compileUnit = #unit>>> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #types, type = #llvm.di_string_type<tag = DW_TAG_member, name = "text">> = %x : i32
  llvm.return
} loc(fused<#types>["a.c":1:1])

llvm.func @uses(%x: i32) {
  llvm.intr.dbg.value #x = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #uses, name = "twice", arg = 1> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #uses, name = "lost"> = %x : i32 loc(unknown)
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #other, name = "foreign"> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #file, name = "global"> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #uses> #llvm.di_expression<[DW_OP_swap]> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #uses> #llvm.di_expression<[DW_OP_LLVM_entry_value(1)]> = %x : i32
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #uses, type = #alias> #llvm.di_expression<[DW_OP_LLVM_fragment(0, 32)]> = %x : i32
  llvm.add %x, %x : i32 loc(fused<#other>["a.c":2:1])
  llvm.add %x, %x : i32 loc(callsite(fused<#declared>["a.c":3:1] at "a.c":4:1))
  llvm.add %x, %x : i32 loc(fused<#llvm.di_lexical_block<scope = #uses, column = 1>>["a.c":5:1])
  llvm.add %x, %x : i32 loc(callsite(fused<#llvm.di_lexical_block<scope = #declared>>["a.c":6:1] at "a.c":7:1))
  llvm.br ^a {loop_annotation = #llvm.loop_annotation<unroll = <disable = true, count = 4 : i32>>}
^a:
  llvm.br ^b {loop_annotation = #llvm.loop_annotation<startLoc = loc(fused<#other>["a.c":8:1])>}
^b:
  llvm.br ^c {loop_annotation = #llvm.loop_annotation<endLoc = loc(fused<#declared>["a.c":9:1])>}
^c:
  llvm.return
} loc(fused<#uses>["a.c":10:1])

llvm.func @one() { llvm.return } loc(fused<#shared>["a.c":11:1])
llvm.func @two() { llvm.return } loc("two"(fused<#shared>["a.c":12:1]))
llvm.func @absent() loc(fused<#absent>["a.c":13:1])
llvm.func @unnamed() { llvm.return } loc(fused<#unnamed>["a.c":14:1])
llvm.func @retains() { llvm.return } loc(fused<#retains>["a.c":15:1])
llvm.func @misplaced() { llvm.return {loop_annotation = #llvm.loop_annotation<mustProgress = true>} }

llvm.mlir.global @untyped() {dbg_exprs = [#llvm.di_global_variable_expression<var = <scope = #unit, file = #file, line = 1, type = #llvm.di_null_type, isDefined = true>>]} : i32
llvm.mlir.global @outside() {dbg_exprs = [#llvm.di_global_variable_expression<var = <scope = #unit, file = #file, line = 2, type = #int>, expr = <[DW_OP_LLVM_fragment(16, 32)]>>]} : i32
