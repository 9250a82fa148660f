target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define half @f(half %a, half %b) {
entry:
  %v1 = fcmp nnan ogt half %b, %a
  %v2 = select i1 %v1, half %a, half %b
  ret half %v2
}
