; Intrinsics that need LLVM 15.

define i1 @is_subnormal(half %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 144)
  ret i1 %r
}

define i1 @is_signalling_nan(half %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 1)
  ret i1 %r
}

define i1 @is_negative_zero(half %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 32)
  ret i1 %r
}

define half @narrow_upward(float %x) {
  %r = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.upward")
  ret half %r
}

declare half @llvm.fptrunc.round.f16.f32(float, metadata)
declare i1 @llvm.is.fpclass.f16(half, i32)
