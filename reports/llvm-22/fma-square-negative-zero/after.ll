define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.fma.f16(half %a, half %a, half %b)
  ret half %v1
}

declare half @llvm.fma.f16(half, half, half)
