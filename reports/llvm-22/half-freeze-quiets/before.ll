target datalayout = "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"
target triple = "wasm32-unknown-unknown"

define half @f(i1 %a, half %b, half %c) {
entry:
  %v1 = select i1 %a, half %b, half %c
  %v2 = freeze half %v1
  ret half %v2
}
