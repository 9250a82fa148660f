define half @src(i1 %a) {
entry:
  %v1 = select nsz i1 %a, half 0xH0000, half 0xH3C00
  %v2 = call half @llvm.fabs.f16(half %v1)
  ret half %v2
}

define half @tgt(i1 %a) {
entry:
  %v1 = select nsz i1 %a, half 0xH0000, half 0xH3C00
  ret half %v1
}

declare half @llvm.fabs.f16(half)
