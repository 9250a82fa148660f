target triple = "riscv64-linux-gnu"

define bfloat @f(bfloat %a) {
entry:
  %v1 = call bfloat @llvm.arithmetic.fence.bf16(bfloat %a)
  ret bfloat %v1
}

declare bfloat @llvm.arithmetic.fence.bf16(bfloat)
