define half @f(i1 %a) {
entry:
  %v1 = select nsz i1 %a, half 0xH0000, half 0xH3C00
  %v2 = call half @llvm.fabs.f16(half %v1)
  ret half %v2
}

declare half @llvm.fabs.f16(half)
