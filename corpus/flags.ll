; Fast-math flags that a rewrite must not move to where they promise more.

define half @contractible(half %x, half %y, half %z) {
  %p = fmul contract half %x, %y
  %r = fadd contract half %p, %z
  ret half %r
}

define half @reciprocal_allowed(half %x) {
  %r = fdiv arcp half %x, 0xH4200
  ret half %r
}

define half @zero_sign_ignored(half %x) {
  %r = fadd nsz half %x, 0xH0000
  ret half %r
}

; The flag on the comparison says nothing of the result.
define half @nsz_only_on_clamp_compare(half %x) {
  %c = fcmp nsz ogt half %x, 0xH0000
  %r = select i1 %c, half 0xH8000, half %x
  ret half %r
}

define half @nsz_only_on_equality(half %x, half %y) {
  %c = fcmp nsz une half %x, %y
  %r = select i1 %c, half %x, half %y
  ret half %r
}

; %z may be NaN.
define half @nnan_on_outer_copysign(half %x, half %y, half %z) {
  %sign = call half @llvm.copysign.f16(half %y, half %z)
  %r = call nnan half @llvm.copysign.f16(half %x, half %sign)
  ret half %r
}

; The quotient is finite though the divisor is not.
define half @ninf_on_negated_quotient(half %x) {
  %q = fdiv half %x, 0xHFC00
  %r = fneg ninf half %q
  ret half %r
}

; The product is finite only in float.
define half @ninf_on_wide_product(half %x, half %y) {
  %wx = fpext half %x to float
  %wy = fpext half %y to float
  %p = fmul ninf float %wx, %wy
  %r = fptrunc float %p to half
  ret half %r
}

; -inf never reaches the second comparison.
define i1 @ninf_on_guarded_bound(half %x) {
  %above = fcmp ogt half %x, 0xHC000
  %below = fcmp ninf olt half %x, 0xH4000
  %r = select i1 %above, i1 %below, i1 false
  ret i1 %r
}

define half @ninf_on_unselected_product(i1 %c, half %x, half %y) {
  %p = fmul ninf half %x, %y
  %r = select nnan i1 %c, half %p, half %x
  ret half %r
}

; As a copysign, the flag would cover %x.
define half @nnan_on_sign_select(half %x) {
  %bits = bitcast half %x to i16
  %c = icmp slt i16 %bits, 0
  %r = select nnan i1 %c, half 0xHC000, half 0xH4000
  ret half %r
}

; As a maxnum, the flag would cover -inf.
define half @ninf_on_max_select(half %x) {
  %c = fcmp ogt half %x, 0xH3C00
  %r = select nnan ninf nsz i1 %c, half %x, half 0xH3C00
  ret half %r
}

; The first test shields the result from the poison.
define i1 @poison_behind_logical_and(half %x, half %y) {
  %sign = fmul nnan half %y, %x
  %signed = call half @llvm.copysign.f16(half %x, half %sign)
  %ordered = fcmp ord half %x, 0xH0000
  %infinite = fcmp ueq half %signed, 0xH7C00
  %r = select i1 %ordered, i1 %infinite, i1 false
  ret i1 %r
}

define i1 @frozen_poison(half %x) {
  %p = fmul nnan half %x, %x
  %f = freeze half %p
  %r = fcmp ueq half %f, %f
  ret i1 %r
}

define half @select_on_defined_argument(i1 %c, half noundef %x) {
  %r = select i1 %c, half %x, half undef
  ret half %r
}

declare half @llvm.copysign.f16(half, half)
