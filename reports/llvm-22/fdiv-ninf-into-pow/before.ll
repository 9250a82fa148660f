define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.pow.f16(half %a, half %b)
  %v2 = fdiv ninf reassoc half %v1, %a
  ret half %v2
}

declare half @llvm.pow.f16(half, half)
