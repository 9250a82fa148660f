target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define <4 x half> @f(half %a, half %b) {
entry:
  %v1 = fadd half %b, 0xH0000
  %v2 = insertelement <4 x half> zeroinitializer, half %a, i32 0
  %v3 = insertelement <4 x half> %v2, half %v1, i32 1
  ret <4 x half> %v3
}
