target triple = "amdgcn-amd-amdhsa"

define bfloat @f(bfloat %a, bfloat %b) {
entry:
  %v1 = call nnan bfloat @llvm.minimum.bf16(bfloat %a, bfloat %b)
  ret bfloat %v1
}

declare bfloat @llvm.minimum.bf16(bfloat, bfloat)
