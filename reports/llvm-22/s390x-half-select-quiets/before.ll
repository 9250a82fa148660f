target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-linux-gnu"

define half @f(i1 %a, half %b, half %c) {
entry:
  %v1 = select i1 %a, half %b, half %c
  ret half %v1
}
