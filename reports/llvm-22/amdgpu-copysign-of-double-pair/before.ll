target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define <2 x half> @f(<2 x double> %a) {
entry:
  %v1 = fptrunc <2 x double> %a to <2 x half>
  %v2 = call <2 x half> @llvm.copysign.v2f16(<2 x half> <half 0xH3555, half 0xH3555>, <2 x half> %v1)
  ret <2 x half> %v2
}

declare <2 x half> @llvm.copysign.v2f16(<2 x half>, <2 x half>)
