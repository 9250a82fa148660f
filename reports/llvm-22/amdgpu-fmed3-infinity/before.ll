target triple = "amdgcn-amd-amdhsa"

define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.amdgcn.fmed3.f16(half 0xH7C00, half %a, half %b)
  ret half %v1
}

declare half @llvm.amdgcn.fmed3.f16(half, half, half)
