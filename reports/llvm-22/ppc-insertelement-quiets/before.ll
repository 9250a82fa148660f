target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-linux-gnu"

define <4 x float> @f(float %a) {
entry:
  %v1 = insertelement <4 x float> zeroinitializer, float %a, i32 0
  ret <4 x float> %v1
}
