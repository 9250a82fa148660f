target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-linux-gnu"

define i1 @f(half %a) {
entry:
  %v1 = call half @llvm.fabs.f16(half %a)
  %v2 = fcmp olt half %v1, 0xH0400
  ret i1 %v2
}

declare half @llvm.fabs.f16(half)
