target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define <4 x half> @f(<4 x half> %a, <4 x half> %b) {
entry:
  %v1 = extractelement <4 x half> %a, i32 1
  %v2 = fadd ninf half %v1, 0xH0000
  %v3 = extractelement <4 x half> %a, i32 2
  %v4 = insertelement <4 x half> %b, half %v2, i32 1
  %v5 = insertelement <4 x half> %v4, half %v3, i32 0
  ret <4 x half> %v5
}
