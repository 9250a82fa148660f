target triple = "amdgcn-amd-amdhsa"

define float @f(float %a, float %b) {
entry:
  %v1 = call float @llvm.amdgcn.fmul.legacy(float %b, float %a)
  %v2 = fneg float %v1
  ret float %v2
}

declare float @llvm.amdgcn.fmul.legacy(float, float)
