; Library functions, whose results may be approximate.

define half @sin(half %x) {
  %r = call half @llvm.sin.f16(half %x)
  ret half %r
}

define half @cos(half %x) {
  %r = call half @llvm.cos.f16(half %x)
  ret half %r
}

define half @exp(half %x) {
  %r = call half @llvm.exp.f16(half %x)
  ret half %r
}

define half @exp2(half %x) {
  %r = call half @llvm.exp2.f16(half %x)
  ret half %r
}

define half @log(half %x) {
  %r = call half @llvm.log.f16(half %x)
  ret half %r
}

define half @log2(half %x) {
  %r = call half @llvm.log2.f16(half %x)
  ret half %r
}

define half @log10(half %x) {
  %r = call half @llvm.log10.f16(half %x)
  ret half %r
}

define half @pow(half %x, half %y) {
  %r = call half @llvm.pow.f16(half %x, half %y)
  ret half %r
}

define half @powi(half %x, i32 %n) {
  %r = call half @llvm.powi.f16.i32(half %x, i32 %n)
  ret half %r
}

declare half @llvm.cos.f16(half)
declare half @llvm.exp.f16(half)
declare half @llvm.exp2.f16(half)
declare half @llvm.log.f16(half)
declare half @llvm.log10.f16(half)
declare half @llvm.log2.f16(half)
declare half @llvm.pow.f16(half, half)
declare half @llvm.powi.f16.i32(half, i32)
declare half @llvm.sin.f16(half)
