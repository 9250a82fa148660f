; Constants at and beside ties, and at the ends of the range, for constant folders.

; 2048 + 1 is 2048.
define half @tie_rounds_down_to_even() {
  %r = fadd half 0xH6800, 0xH3C00
  ret half %r
}

; 2050 + 1 is 2052.
define half @tie_rounds_up_to_even() {
  %r = fadd half 0xH6801, 0xH3C00
  ret half %r
}

; 65504 + 16 overflows.
define half @sum_ties_to_infinity() {
  %r = fadd half 0xH7BFF, 0xH4C00
  ret half %r
}

; 65504 + 15 does not.
define half @sum_stays_finite() {
  %r = fadd half 0xH7BFF, 0xH4B80
  ret half %r
}

; Half of the least subnormal is 0.
define half @product_ties_to_zero() {
  %r = fmul half 0xH0001, 0xH3800
  ret half %r
}

; 1.5 units round to 2.
define half @product_ties_among_subnormals() {
  %r = fmul half 0xH0003, 0xH3800
  ret half %r
}

define half @difference_is_positive_zero() {
  %r = fsub half 0xH3C00, 0xH3C00
  ret half %r
}

define half @one_third() {
  %r = fdiv half 0xH3C00, 0xH4200
  ret half %r
}

; frem gives 2, and the IEEE remainder -1.
define half @remainder_past_halfway() {
  %r = frem half 0xH4500, 0xH4200
  ret half %r
}

; The quotient is exact in neither half nor float.
define half @remainder_of_huge_quotient() {
  %r = frem half 0xH7BFF, 0xH0007
  ret half %r
}

define half @remainder_is_negative_zero() {
  %r = frem half 0xHC600, 0xH4200
  ret half %r
}

define half @narrow_tie() {
  %r = fptrunc double 0x3FF0020000000000 to half
  ret half %r
}

; In float this is a tie, and then rounds the wrong way.
define half @narrow_just_above_tie() {
  %r = fptrunc double 0x3FF0020000001000 to half
  ret half %r
}

define half @narrow_just_below_overflow() {
  %r = fptrunc double 0x40EFFDFFFFFE0000 to half
  ret half %r
}

define half @narrow_just_above_half_least_subnormal() {
  %r = fptrunc double 0x3E60000000000080 to half
  ret half %r
}

; Far below the least half, so 0, however the significand is shifted.
define half @narrow_subnormal_double() {
  %r = fptrunc double 0x0000030000000001 to half
  ret half %r
}

define half @integer_tie() {
  %r = sitofp i32 2051 to half
  ret half %r
}

define half @integer_overflows() {
  %r = uitofp i32 65520 to half
  ret half %r
}

; Toward zero: -2.
define i16 @truncate_to_signed() {
  %r = fptosi half 0xHC180 to i16
  ret i16 %r
}

define i16 @truncate_to_unsigned() {
  %r = fptoui half 0xH3E00 to i16
  ret i16 %r
}

define half @round_tie() {
  %r = call half @llvm.round.f16(half 0xH4100)
  ret half %r
}

define half @roundeven_tie() {
  %r = call half @llvm.roundeven.f16(half 0xH4100)
  ret half %r
}

; 3 * 683 is a tie, and the addend that breaks it is lost in float.
define half @fma_addend_breaks_tie() {
  %r = call half @llvm.fma.f16(half 0xH4200, half 0xH6156, half 0xH0001)
  ret half %r
}

; A borrow from the addend decides the last bit of a subnormal.
define half @fma_subnormal_result() {
  %r = call half @llvm.fma.f16(half 0xH2FFF, half 0xH8BFF, half 0xH0002)
  ret half %r
}

; The folded constant must be a half for the comparison to work.
define i1 @powi_of_constants() {
  %p = call half @llvm.powi.f16.i32(half 0xH4200, i32 2)
  %r = fcmp ogt half %p, 0xH4800
  ret i1 %r
}

declare half @llvm.fma.f16(half, half, half)
declare half @llvm.powi.f16.i32(half, i32)
declare half @llvm.round.f16(half)
declare half @llvm.roundeven.f16(half)
