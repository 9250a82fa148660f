define half @f(half %a, half %b) {
entry:
  %v1 = call nsz half @llvm.minimum.f16(half %a, half %b)
  ret half %v1
}

declare half @llvm.minimum.f16(half, half)
