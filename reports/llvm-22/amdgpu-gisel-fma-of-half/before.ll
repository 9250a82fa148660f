target triple = "amdgcn-amd-amdhsa"

define float @f(half %a, float %b, float %c) {
entry:
  %v1 = fpext half %a to float
  %v2 = call float @llvm.fma.f32(float %v1, float %b, float %c)
  ret float %v2
}

declare float @llvm.fma.f32(float, float, float)
