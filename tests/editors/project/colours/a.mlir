llvm.func @f(%x: i32) {
  llvm.return
}
