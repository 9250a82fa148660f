target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-linux-gnu"

define <3 x i32> @f(<3 x half> %a) {
entry:
  %v1 = fptoui <3 x half> %a to <3 x i32>
  ret <3 x i32> %v1
}
