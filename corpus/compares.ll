; Comparisons, and the selects that passes turn into min, max, abs and copysign.

define i1 @fcmp_oeq(half %x, half %y) {
  %r = fcmp oeq half %x, %y
  ret i1 %r
}

define i1 @fcmp_ogt(half %x, half %y) {
  %r = fcmp ogt half %x, %y
  ret i1 %r
}

define i1 @fcmp_oge(half %x, half %y) {
  %r = fcmp oge half %x, %y
  ret i1 %r
}

define i1 @fcmp_olt(half %x, half %y) {
  %r = fcmp olt half %x, %y
  ret i1 %r
}

define i1 @fcmp_ole(half %x, half %y) {
  %r = fcmp ole half %x, %y
  ret i1 %r
}

define i1 @fcmp_one(half %x, half %y) {
  %r = fcmp one half %x, %y
  ret i1 %r
}

define i1 @fcmp_ord(half %x, half %y) {
  %r = fcmp ord half %x, %y
  ret i1 %r
}

define i1 @fcmp_ueq(half %x, half %y) {
  %r = fcmp ueq half %x, %y
  ret i1 %r
}

define i1 @fcmp_ugt(half %x, half %y) {
  %r = fcmp ugt half %x, %y
  ret i1 %r
}

define i1 @fcmp_uge(half %x, half %y) {
  %r = fcmp uge half %x, %y
  ret i1 %r
}

define i1 @fcmp_ult(half %x, half %y) {
  %r = fcmp ult half %x, %y
  ret i1 %r
}

define i1 @fcmp_ule(half %x, half %y) {
  %r = fcmp ule half %x, %y
  ret i1 %r
}

define i1 @fcmp_une(half %x, half %y) {
  %r = fcmp une half %x, %y
  ret i1 %r
}

define i1 @fcmp_uno(half %x, half %y) {
  %r = fcmp uno half %x, %y
  ret i1 %r
}

; Not minnum: it differs on NaN and on zeros.
define half @select_smaller(half %x, half %y) {
  %c = fcmp olt half %x, %y
  %r = select i1 %c, half %x, half %y
  ret half %r
}

; -0 stays -0, which a max instruction need not respect.
define half @relu(half %x) {
  %c = fcmp olt half %x, 0xH0000
  %r = select i1 %c, half 0xH0000, half %x
  ret half %r
}

; Not fabs: -0 and negative NaNs keep their sign.
define half @select_abs(half %x) {
  %c = fcmp olt half %x, 0xH0000
  %n = fneg half %x
  %r = select i1 %c, half %n, half %x
  ret half %r
}

; Narrowing the select must keep -0.
define float @widened_relu(half %x) {
  %wide = fpext half %x to float
  %c = fcmp olt half %x, 0xH0000
  %r = select i1 %c, float 0.0, float %wide
  ret float %r
}

; 2049 is no half, so the comparison cannot be narrowed as it stands.
define i1 @compare_with_unrepresentable(half %x) {
  %wide = fpext half %x to float
  %r = fcmp oge float %wide, 2049.0
  ret i1 %r
}

define i1 @is_infinite(half %x) {
  %size = call half @llvm.fabs.f16(half %x)
  %r = fcmp oeq half %size, 0xH7C00
  ret i1 %r
}

; A divisor that is never below zero can still be -0.
define i1 @sign_of_quotient_by_negative_zero(i8 %n) {
  %x = uitofp i8 %n to half
  %zero = fmul half %x, 0xH8000
  %q = fdiv half 0xH4000, %zero
  %r = fcmp olt half %q, 0xH0000
  ret i1 %r
}

declare half @llvm.fabs.f16(half)
