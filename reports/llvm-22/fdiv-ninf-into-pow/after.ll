define half @f(half %a, half %b) {
entry:
  %0 = fadd ninf reassoc half %b, 0xHBC00
  %v2 = call ninf reassoc half @llvm.pow.f16(half %a, half %0)
  ret half %v2
}

declare half @llvm.pow.f16(half, half)
