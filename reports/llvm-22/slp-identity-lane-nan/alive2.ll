target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define <4 x half> @src(half %a, half %b) {
entry:
  %v1 = fadd half %b, 0xH0000
  %v2 = insertelement <4 x half> zeroinitializer, half %a, i32 0
  %v3 = insertelement <4 x half> %v2, half %v1, i32 1
  ret <4 x half> %v3
}

define <4 x half> @tgt(half %a, half %b) #0 {
entry:
  %0 = insertelement <2 x half> poison, half %a, i32 0
  %1 = insertelement <2 x half> %0, half %b, i32 1
  %2 = fadd <2 x half> %1, <half 0xH8000, half 0xH0000>
  %3 = shufflevector <2 x half> %2, <2 x half> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  %v31 = shufflevector <4 x half> zeroinitializer, <4 x half> %3, <4 x i32> <i32 4, i32 5, i32 2, i32 3>
  ret <4 x half> %v31
}

attributes #0 = { "target-features"="+avx2,+f16c" }
