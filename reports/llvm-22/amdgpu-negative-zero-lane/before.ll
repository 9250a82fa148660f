target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define <2 x half> @f(<2 x half> %a, i32 %b) {
entry:
  %v1 = fptrunc <2 x float> <float 0x8000000000000000, float 0x8000000000000000> to <2 x half>
  %v2 = extractelement <2 x half> %v1, i32 %b
  %v3 = insertelement <2 x half> %a, half %v2, i32 0
  ret <2 x half> %v3
}
