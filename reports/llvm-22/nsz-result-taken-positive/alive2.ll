define half @src(half %a) {
entry:
  %v1 = call nsz half @llvm.sqrt.f16(half %a)
  %v2 = fadd half %v1, 0xH0000
  ret half %v2
}

define half @tgt(half %a) {
entry:
  %v1 = call nsz half @llvm.sqrt.f16(half %a)
  ret half %v1
}

declare half @llvm.sqrt.f16(half)
