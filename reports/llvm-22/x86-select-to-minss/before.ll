target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define float @f(float %a, float %b) {
entry:
  %v1 = fcmp nnan ule float %a, %b
  %v2 = select i1 %v1, float %a, float %b
  ret float %v2
}
