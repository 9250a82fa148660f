target triple = "amdgcn-amd-amdhsa"

define i64 @f(bfloat %a) {
entry:
  %v1 = call i64 @llvm.lround.i64.bf16(bfloat %a)
  ret i64 %v1
}

declare i64 @llvm.lround.i64.bf16(bfloat)
