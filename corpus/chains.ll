; Several roundings in a row, and identities that hold only for real numbers.

; Shows a sum that is kept in float.
define half @add_then_subtract(half %x, half %y) {
  %sum = fadd half %x, %y
  %r = fsub half %sum, %x
  ret half %r
}

; Must not be fused.
define half @multiply_then_add(half %x, half %y, half %z) {
  %p = fmul half %x, %y
  %r = fadd half %p, %z
  ret half %r
}

define half @sum_of_three(half %x, half %y, half %z) {
  %s = fadd half %x, %y
  %r = fadd half %s, %z
  ret half %r
}

; The first product may be infinite.
define half @overflow_between(half %x) {
  %p = fmul half %x, 0xH4400
  %r = fmul half %p, 0xH3400
  ret half %r
}

; The first product may lose bits.
define half @underflow_between(half %x) {
  %p = fmul half %x, 0xH3400
  %r = fmul half %p, 0xH4400
  ret half %r
}

; The reciprocal is inexact.
define half @divide_by_three(half %x) {
  %r = fdiv half %x, 0xH4200
  ret half %r
}

; The reciprocal is exact.
define half @divide_by_four(half %x) {
  %r = fdiv half %x, 0xH4400
  ret half %r
}

; The divisor is a power of two whose reciprocal overflows.
define half @divide_by_subnormal(half %x) {
  %r = fdiv half %x, 0xH0001
  ret half %r
}

; -0 becomes +0.
define half @add_positive_zero(half %x) {
  %r = fadd half %x, 0xH0000
  ret half %r
}

define half @multiply_by_zero(half %x) {
  %r = fmul half %x, 0xH0000
  ret half %r
}

define half @subtract_self(half %x) {
  %r = fsub half %x, %x
  ret half %r
}

; Not y - x when they are equal.
define half @negated_difference(half %x, half %y) {
  %d = fsub half %x, %y
  %r = fneg half %d
  ret half %r
}

define half @square_of_root(half %x) {
  %s = call half @llvm.sqrt.f16(half %x)
  %r = fmul half %s, %s
  ret half %r
}

; May be narrowed.
define half @widened_quotient(half %x, half %y) {
  %wx = fpext half %x to float
  %wy = fpext half %y to float
  %q = fdiv float %wx, %wy
  %r = fptrunc float %q to half
  ret half %r
}

; May not be narrowed.
define half @widened_fma(half %x, half %y, half %z) {
  %wx = fpext half %x to float
  %wy = fpext half %y to float
  %wz = fpext half %z to float
  %w = call float @llvm.fma.f32(float %wx, float %wy, float %wz)
  %r = fptrunc float %w to half
  ret half %r
}

; Inlining must keep the rounding of the result.
define half @internal_call(half %x, half %y) {
  %s = call half @square(half %x)
  %r = fadd half %s, %y
  ret half %r
}

define internal half @square(half %x) {
  %r = fmul half %x, %x
  ret half %r
}

declare float @llvm.fma.f32(float, float, float)
declare half @llvm.sqrt.f16(half)
