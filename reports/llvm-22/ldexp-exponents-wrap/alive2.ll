define half @src(half %a) {
entry:
  %v1 = call half @llvm.ldexp.f16.i32(half %a, i32 -2147483648)
  %v2 = call half @llvm.ldexp.f16.i32(half %v1, i32 -2147483648)
  ret half %v2
}

define half @tgt(half %a) {
entry:
  ret half %a
}

declare half @llvm.ldexp.f16.i32(half, i32)
