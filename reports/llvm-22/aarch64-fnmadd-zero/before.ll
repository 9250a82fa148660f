target triple = "aarch64-linux-gnu"

define half @f(half %a, half %b, half %c) {
entry:
  %v1 = call half @llvm.fma.f16(half %b, half %c, half %a)
  %v2 = fneg half %v1
  ret half %v2
}

declare half @llvm.fma.f16(half, half, half)
