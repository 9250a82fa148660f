target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "loongarch64-linux-gnu"

define i1 @f(bfloat %a) {
entry:
  %v1 = call i1 @llvm.fptoui.sat.i1.bf16(bfloat %a)
  ret i1 %v1
}

declare i1 @llvm.fptoui.sat.i1.bf16(bfloat)
