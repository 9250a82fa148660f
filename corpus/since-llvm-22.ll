; Intrinsics that need LLVM 22.

define half @minimumnum(half %x, half %y) {
  %r = call half @llvm.minimumnum.f16(half %x, half %y)
  ret half %r
}

define half @maximumnum(half %x, half %y) {
  %r = call half @llvm.maximumnum.f16(half %x, half %y)
  ret half %r
}

define half @atan2(half %x, half %y) {
  %r = call half @llvm.atan2.f16(half %x, half %y)
  ret half %r
}

define { half, half } @modf(half %x) {
  %r = call { half, half } @llvm.modf.f16(half %x)
  ret { half, half } %r
}

define { half, half } @sincos(half %x) {
  %r = call { half, half } @llvm.sincos.f16(half %x)
  ret { half, half } %r
}

declare half @llvm.atan2.f16(half, half)
declare half @llvm.maximumnum.f16(half, half)
declare half @llvm.minimumnum.f16(half, half)
declare { half, half } @llvm.modf.f16(half)
declare { half, half } @llvm.sincos.f16(half)
