target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-linux-gnu"

define float @f(float %a) {
entry:
  %v1 = fcmp ogt float %a, 0.0
  %v2 = select i1 %v1, float %a, float 0.0
  ret float %v2
}
