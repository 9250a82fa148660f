define nofpclass(snan) half @src(half %a) {
entry:
  %v1 = fcmp oge half %a, 0xH0000
  %v2 = fneg half %a
  %v3 = select nsz i1 %v1, half %a, half %v2
  ret half %v3
}

define nofpclass(snan) half @tgt(half %a) {
entry:
  %v3 = call nsz half @llvm.fabs.f16(half %a)
  ret half %v3
}

declare half @llvm.fabs.f16(half)
