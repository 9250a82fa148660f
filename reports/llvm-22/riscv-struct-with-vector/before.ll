target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-linux-gnu"

define half @f({ <4 x half>, half } %a) {
entry:
  %v1 = extractvalue { <4 x half>, half } %a, 1
  ret half %v1
}
