target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define <2 x float> @f(i16 %a, i16 %b) {
entry:
  %v1 = sext i16 %a to i54
  %v2 = uitofp i54 %v1 to half
  %v3 = fpext half %v2 to float
  %v4 = sext i16 %b to i54
  %v5 = uitofp i54 %v4 to half
  %v6 = fpext half %v5 to float
  %v7 = insertelement <2 x float> poison, float %v3, i32 0
  %v8 = insertelement <2 x float> %v7, float %v6, i32 1
  ret <2 x float> %v8
}
