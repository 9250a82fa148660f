define half @src(half %a, half %b) {
entry:
  %v1 = call half @llvm.pow.f16(half %a, half %b)
  %v2 = fdiv ninf reassoc half %v1, %a
  ret half %v2
}

define half @tgt(half %a, half %b) {
entry:
  %0 = fadd ninf reassoc half %b, 0xHBC00
  %v2 = call ninf reassoc half @llvm.pow.f16(half %a, half %0)
  ret half %v2
}

declare half @llvm.pow.f16(half, half)
