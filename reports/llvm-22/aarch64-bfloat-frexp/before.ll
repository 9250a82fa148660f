target triple = "aarch64-linux-gnu"

define { bfloat, i32 } @f(bfloat %a) {
entry:
  %v1 = call { bfloat, i32 } @llvm.frexp.bf16.i32(bfloat %a)
  ret { bfloat, i32 } %v1
}

declare { bfloat, i32 } @llvm.frexp.bf16.i32(bfloat)
