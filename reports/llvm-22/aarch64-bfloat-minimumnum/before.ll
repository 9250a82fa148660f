target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define bfloat @f(bfloat %a, bfloat %b) {
entry:
  %v1 = call bfloat @llvm.minimumnum.bf16(bfloat %b, bfloat %a)
  ret bfloat %v1
}

declare bfloat @llvm.minimumnum.bf16(bfloat, bfloat)
