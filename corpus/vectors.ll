; Vectors, in widths that targets have and lack.

define <2 x half> @fadd_v2f16(<2 x half> %x, <2 x half> %y) {
  %r = fadd <2 x half> %x, %y
  ret <2 x half> %r
}

define <4 x half> @fmul_v4f16(<4 x half> %x, <4 x half> %y) {
  %r = fmul <4 x half> %x, %y
  ret <4 x half> %r
}

define <3 x half> @fdiv_v3f16(<3 x half> %x, <3 x half> %y) {
  %r = fdiv <3 x half> %x, %y
  ret <3 x half> %r
}

define <8 x half> @fsub_v8f16(<8 x half> %x, <8 x half> %y) {
  %r = fsub <8 x half> %x, %y
  ret <8 x half> %r
}

define <2 x half> @frem_v2f16(<2 x half> %x, <2 x half> %y) {
  %r = frem <2 x half> %x, %y
  ret <2 x half> %r
}

define <5 x half> @frem_v5f16(<5 x half> %x, <5 x half> %y) {
  %r = frem <5 x half> %x, %y
  ret <5 x half> %r
}

define <2 x half> @fma_v2f16(<2 x half> %x, <2 x half> %y, <2 x half> %z) {
  %r = call <2 x half> @llvm.fma.v2f16(<2 x half> %x, <2 x half> %y, <2 x half> %z)
  ret <2 x half> %r
}

define <4 x half> @fabs_v4f16(<4 x half> %x) {
  %r = call <4 x half> @llvm.fabs.v4f16(<4 x half> %x)
  ret <4 x half> %r
}

define <2 x half> @fptrunc_v2f64_to_v2f16(<2 x double> %x) {
  %r = fptrunc <2 x double> %x to <2 x half>
  ret <2 x half> %r
}

define <4 x float> @fpext_v4f16_to_v4f32(<4 x half> %x) {
  %r = fpext <4 x half> %x to <4 x float>
  ret <4 x float> %r
}

define <4 x half> @sitofp_v4i16_to_v4f16(<4 x i16> %x) {
  %r = sitofp <4 x i16> %x to <4 x half>
  ret <4 x half> %r
}

define i32 @bitcast_v2f16_to_i32(<2 x half> %x) {
  %r = bitcast <2 x half> %x to i32
  ret i32 %r
}

define <4 x half> @lanewise_select(<4 x half> %x, <4 x half> %y) {
  %c = fcmp ult <4 x half> %x, %y
  %r = select <4 x i1> %c, <4 x half> %x, <4 x half> %y
  ret <4 x half> %r
}

define <4 x half> @interleave(<2 x half> %x, <2 x half> %y) {
  %r = shufflevector <2 x half> %x, <2 x half> %y, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
  ret <4 x half> %r
}

define half @variable_lane(<4 x half> %x, i32 %n) {
  %lane = and i32 %n, 3
  %r = extractelement <4 x half> %x, i32 %lane
  ret half %r
}

define <2 x half> @constant_lanes() {
  %r = frem <2 x half> <half 0xH4500, half 0xHC700>, <half 0xH4200, half 0xH4400>
  ret <2 x half> %r
}

define half @ordered_reduce_fadd(half %start, <4 x half> %x) {
  %r = call half @llvm.vector.reduce.fadd.v4f16(half %start, <4 x half> %x)
  ret half %r
}

define half @ordered_reduce_fmul(half %start, <4 x half> %x) {
  %r = call half @llvm.vector.reduce.fmul.v4f16(half %start, <4 x half> %x)
  ret half %r
}

define half @reduce_fmin(<4 x half> %x) {
  %r = call half @llvm.vector.reduce.fmin.v4f16(<4 x half> %x)
  ret half %r
}

define half @reduce_fmax(<4 x half> %x) {
  %r = call half @llvm.vector.reduce.fmax.v4f16(<4 x half> %x)
  ret half %r
}

; The last operation does not commute, so the lanes must keep their order.
define i1 @compares_of_two_lanes(<4 x half> %x) {
  %a = extractelement <4 x half> %x, i32 3
  %b = extractelement <4 x half> %x, i32 0
  %p = fcmp ogt half %a, 0xH3C00
  %q = fcmp ogt half %b, 0xHC200
  %r = lshr i1 %p, %q
  ret i1 %r
}

; A vectoriser must not narrow %n for both of its conversions.
define <4 x half> @wide_and_narrow_integer_lanes(i64 %n) {
  %low0 = trunc i64 0 to i32
  %a0 = sitofp i32 %low0 to half
  %b0 = sitofp i64 0 to half
  %sum0 = fadd half %b0, %a0
  %small0 = fcmp olt half %sum0, 0xH4000
  %low1 = trunc i64 %n to i32
  %a1 = sitofp i32 %low1 to half
  %b1 = sitofp i64 %n to half
  %sum1 = fadd half %b1, %a1
  %small1 = fcmp olt half %sum1, 0xH4000
  %low2 = trunc i64 0 to i32
  %a2 = sitofp i32 %low2 to half
  %b2 = sitofp i64 0 to half
  %sum2 = fadd half %b2, %a2
  %small2 = fcmp olt half %sum2, 0xH4000
  %low3 = trunc i64 0 to i32
  %a3 = sitofp i32 %low3 to half
  %b3 = sitofp i64 0 to half
  %sum3 = fadd half %b3, %a3
  %small3 = fcmp olt half %sum3, 0xH4000
  %v0 = insertelement <4 x half> poison, half %sum0, i32 0
  %v1 = insertelement <4 x half> %v0, half %sum1, i32 1
  %v2 = insertelement <4 x half> %v1, half %sum2, i32 2
  %r = insertelement <4 x half> %v2, half %sum3, i32 3
  ret <4 x half> %r
}

declare <4 x half> @llvm.fabs.v4f16(<4 x half>)
declare <2 x half> @llvm.fma.v2f16(<2 x half>, <2 x half>, <2 x half>)
declare half @llvm.vector.reduce.fadd.v4f16(half, <4 x half>)
declare half @llvm.vector.reduce.fmax.v4f16(<4 x half>)
declare half @llvm.vector.reduce.fmin.v4f16(<4 x half>)
declare half @llvm.vector.reduce.fmul.v4f16(half, <4 x half>)
