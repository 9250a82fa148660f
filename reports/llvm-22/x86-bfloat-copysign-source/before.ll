target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define half @f(half %a) {
entry:
  %v1 = bitcast bfloat 0xRBF80 to half
  %v2 = call half @llvm.copysign.f16(half %a, half %v1)
  ret half %v2
}

declare half @llvm.copysign.f16(half, half)
