; Intrinsics and attributes that need LLVM 19.

define half @ldexp(half %x, i32 %n) {
  %r = call half @llvm.ldexp.f16.i32(half %x, i32 %n)
  ret half %r
}

; The sum of the exponents may wrap.
define half @ldexp_twice(half %x, i32 %m, i32 %n) {
  %y = call reassoc half @llvm.ldexp.f16.i32(half %x, i32 %m)
  %r = call reassoc half @llvm.ldexp.f16.i32(half %y, i32 %n)
  ret half %r
}

define { half, i32 } @frexp(half %x) {
  %r = call { half, i32 } @llvm.frexp.f16.i32(half %x)
  ret { half, i32 } %r
}

; 0, and not the exponent of %x.
define i32 @exponent_of_fraction(half %x) {
  %parts = call { half, i32 } @llvm.frexp.f16.i32(half %x)
  %fraction = extractvalue { half, i32 } %parts, 0
  %again = call { half, i32 } @llvm.frexp.f16.i32(half %fraction)
  %r = extractvalue { half, i32 } %again, 1
  ret i32 %r
}

define half @tan(half %x) {
  %r = call half @llvm.tan.f16(half %x)
  ret half %r
}

define half @asin(half %x) {
  %r = call half @llvm.asin.f16(half %x)
  ret half %r
}

define half @acos(half %x) {
  %r = call half @llvm.acos.f16(half %x)
  ret half %r
}

define half @atan(half %x) {
  %r = call half @llvm.atan.f16(half %x)
  ret half %r
}

define half @sinh(half %x) {
  %r = call half @llvm.sinh.f16(half %x)
  ret half %r
}

define half @cosh(half %x) {
  %r = call half @llvm.cosh.f16(half %x)
  ret half %r
}

define half @tanh(half %x) {
  %r = call half @llvm.tanh.f16(half %x)
  ret half %r
}

define half @exp10(half %x) {
  %r = call half @llvm.exp10.f16(half %x)
  ret half %r
}

define half @reduce_fminimum(<4 x half> %x) {
  %r = call half @llvm.vector.reduce.fminimum.v4f16(<4 x half> %x)
  ret half %r
}

define half @reduce_fmaximum(<4 x half> %x) {
  %r = call half @llvm.vector.reduce.fmaximum.v4f16(<4 x half> %x)
  ret half %r
}

; inf - inf is still NaN.
define i1 @never_nan_argument(half nofpclass(nan) %x) {
  %d = fsub half %x, %x
  %r = fcmp ord half %d, 0xH0000
  ret i1 %r
}

declare half @llvm.acos.f16(half)
declare half @llvm.asin.f16(half)
declare half @llvm.atan.f16(half)
declare half @llvm.cosh.f16(half)
declare half @llvm.exp10.f16(half)
declare { half, i32 } @llvm.frexp.f16.i32(half)
declare half @llvm.ldexp.f16.i32(half, i32)
declare half @llvm.sinh.f16(half)
declare half @llvm.tan.f16(half)
declare half @llvm.tanh.f16(half)
declare half @llvm.vector.reduce.fmaximum.v4f16(<4 x half>)
declare half @llvm.vector.reduce.fminimum.v4f16(<4 x half>)
