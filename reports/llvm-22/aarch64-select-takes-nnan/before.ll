target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define half @f(half %a, half %b, half %c, half %d, half %e) {
entry:
  %v1 = fcmp nnan une half %b, %d
  %v2 = select i1 %v1, half %a, half %c
  %v3 = call half @llvm.minimumnum.f16(half %v2, half %e)
  ret half %v3
}

declare half @llvm.minimumnum.f16(half, half)
