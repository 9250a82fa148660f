target triple = "aarch64-linux-gnu"

define half @f(half %a, half %b, half %c) {
entry:
  %v1 = call half @llvm.fma.f16(half %a, half %b, half %c)
  ret half %v1
}

declare half @llvm.fma.f16(half, half, half)
