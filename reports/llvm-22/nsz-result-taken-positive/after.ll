define half @f(half %a) {
entry:
  %v1 = call nsz half @llvm.sqrt.f16(half %a)
  ret half %v1
}

declare half @llvm.sqrt.f16(half)
