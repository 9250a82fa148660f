target triple = "amdgcn-amd-amdhsa"

define float @f(float %a) {
entry:
  %v1 = call float @llvm.floor.f32(float %a)
  %v2 = fsub float %a, %v1
  %v3 = call float @llvm.minnum.f32(float %v2, float 0x3FEFFFFFE0000000)
  %v4 = fcmp uno float %a, 0.0
  %v5 = select i1 %v4, float %a, float %v3
  ret float %v5
}

declare float @llvm.floor.f32(float)

declare float @llvm.minnum.f32(float, float)
