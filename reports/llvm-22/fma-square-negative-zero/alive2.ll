define half @src(half %a, half %b) {
entry:
  %v1 = call half @llvm.fma.f16(half %a, half %a, half %b)
  %v2 = call half @llvm.fma.f16(half 0xH0000, half 0xH0000, half %v1)
  ret half %v2
}

define half @tgt(half %a, half %b) {
entry:
  %v1 = call half @llvm.fma.f16(half %a, half %a, half %b)
  ret half %v1
}

declare half @llvm.fma.f16(half, half, half)
