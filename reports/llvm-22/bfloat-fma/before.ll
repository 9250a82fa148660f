target triple = "x86_64-linux-gnu"

define bfloat @f(bfloat %a, bfloat %b, bfloat %c) {
entry:
  %v1 = call bfloat @llvm.fma.bf16(bfloat %b, bfloat %a, bfloat %c)
  ret bfloat %v1
}

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
