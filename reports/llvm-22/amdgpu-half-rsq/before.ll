target triple = "amdgcn-amd-amdhsa"

define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.sqrt.f16(half %b), !fpmath !{float 2.5}
  %v2 = fdiv half %a, %v1
  ret half %v2
}

declare half @llvm.sqrt.f16(half)
