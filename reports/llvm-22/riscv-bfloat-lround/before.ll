target triple = "riscv64-linux-gnu"

define i32 @f(bfloat %a) {
entry:
  %v1 = call i32 @llvm.lround.i32.bf16(bfloat %a)
  ret i32 %v1
}

declare i32 @llvm.lround.i32.bf16(bfloat)
