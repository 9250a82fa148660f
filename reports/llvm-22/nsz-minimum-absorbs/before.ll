define half @f(half %a, half %b) {
entry:
  %v1 = call nsz half @llvm.minimum.f16(half %a, half %b)
  %v2 = call half @llvm.minimum.f16(half %a, half %v1)
  ret half %v2
}

declare half @llvm.minimum.f16(half, half)
