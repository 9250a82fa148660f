target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "loongarch64-linux-gnu"

define i32 @f(half %a) {
entry:
  %v1 = call i32 @llvm.lround.i32.f16(half %a)
  ret i32 %v1
}

declare i32 @llvm.lround.i32.f16(half)
