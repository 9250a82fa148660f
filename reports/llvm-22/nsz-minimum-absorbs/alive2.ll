define half @src(half %a, half %b) {
entry:
  %v1 = call nsz half @llvm.minimum.f16(half %a, half %b)
  %v2 = call half @llvm.minimum.f16(half %a, half %v1)
  ret half %v2
}

define half @tgt(half %a, half %b) {
entry:
  %v1 = call nsz half @llvm.minimum.f16(half %a, half %b)
  ret half %v1
}

declare half @llvm.minimum.f16(half, half)
