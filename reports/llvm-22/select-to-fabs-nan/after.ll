define nofpclass(snan) half @f(half %a) {
entry:
  %v3 = call nsz half @llvm.fabs.f16(half %a)
  ret half %v3
}

declare half @llvm.fabs.f16(half)
