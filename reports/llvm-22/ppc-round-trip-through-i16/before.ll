target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-linux-gnu"

define float @f(float %a) {
entry:
  %v1 = fptosi float %a to i16
  %v2 = uitofp i16 %v1 to float
  ret float %v2
}
