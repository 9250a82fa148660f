target triple = "amdgcn-amd-amdhsa"

define float @f(float %a) {
entry:
  %v1 = call float @llvm.amdgcn.fmul.legacy(float 1.0, float %a)
  ret float %v1
}

declare float @llvm.amdgcn.fmul.legacy(float, float)
