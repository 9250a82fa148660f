target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-linux-gnu"

define float @f(float %a) {
entry:
  %v1 = fcmp ugt float %a, 0x8000000000000000
  %v2 = select i1 %v1, float 0x8000000000000000, float %a
  ret float %v2
}
