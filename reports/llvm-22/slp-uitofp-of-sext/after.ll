target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define <2 x float> @f(i16 %a, i16 %b) #0 {
entry:
  %0 = insertelement <2 x i16> poison, i16 %a, i32 0
  %1 = insertelement <2 x i16> %0, i16 %b, i32 1
  %2 = uitofp <2 x i16> %1 to <2 x half>
  %3 = fpext <2 x half> %2 to <2 x float>
  ret <2 x float> %3
}

attributes #0 = { "target-features"="+fullfp16,+bf16" }
