; Conversions between half and the other types.

define float @fpext_f16_to_f32(half %x) {
  %r = fpext half %x to float
  ret float %r
}

define half @fptrunc_f32_to_f16(float %x) {
  %r = fptrunc float %x to half
  ret half %r
}

define double @fpext_f16_to_f64(half %x) {
  %r = fpext half %x to double
  ret double %r
}

; Going through float rounds twice.
define half @fptrunc_f64_to_f16(double %x) {
  %r = fptrunc double %x to half
  ret half %r
}

define half @sitofp_i8_to_f16(i8 %x) {
  %r = sitofp i8 %x to half
  ret half %r
}

define half @uitofp_i8_to_f16(i8 %x) {
  %r = uitofp i8 %x to half
  ret half %r
}

define i8 @fptosi_f16_to_i8(half %x) {
  %r = fptosi half %x to i8
  ret i8 %r
}

define i8 @fptoui_f16_to_i8(half %x) {
  %r = fptoui half %x to i8
  ret i8 %r
}

define half @sitofp_i16_to_f16(i16 %x) {
  %r = sitofp i16 %x to half
  ret half %r
}

define half @uitofp_i16_to_f16(i16 %x) {
  %r = uitofp i16 %x to half
  ret half %r
}

define i16 @fptosi_f16_to_i16(half %x) {
  %r = fptosi half %x to i16
  ret i16 %r
}

define i16 @fptoui_f16_to_i16(half %x) {
  %r = fptoui half %x to i16
  ret i16 %r
}

define half @sitofp_i32_to_f16(i32 %x) {
  %r = sitofp i32 %x to half
  ret half %r
}

define half @uitofp_i32_to_f16(i32 %x) {
  %r = uitofp i32 %x to half
  ret half %r
}

define i32 @fptosi_f16_to_i32(half %x) {
  %r = fptosi half %x to i32
  ret i32 %r
}

define i32 @fptoui_f16_to_i32(half %x) {
  %r = fptoui half %x to i32
  ret i32 %r
}

define half @sitofp_i64_to_f16(i64 %x) {
  %r = sitofp i64 %x to half
  ret half %r
}

define half @uitofp_i64_to_f16(i64 %x) {
  %r = uitofp i64 %x to half
  ret half %r
}

define i64 @fptosi_f16_to_i64(half %x) {
  %r = fptosi half %x to i64
  ret i64 %r
}

define i64 @fptoui_f16_to_i64(half %x) {
  %r = fptoui half %x to i64
  ret i64 %r
}

define half @sitofp_i1_to_f16(i1 %x) {
  %r = sitofp i1 %x to half
  ret half %r
}

define i16 @bitcast_f16_to_i16(half %x) {
  %r = bitcast half %x to i16
  ret i16 %r
}

define half @bitcast_i16_to_f16(i16 %x) {
  %r = bitcast i16 %x to half
  ret half %r
}

define i8 @fptosi_saturating(half %x) {
  %r = call i8 @llvm.fptosi.sat.i8.f16(half %x)
  ret i8 %r
}

define i8 @fptoui_saturating(half %x) {
  %r = call i8 @llvm.fptoui.sat.i8.f16(half %x)
  ret i8 %r
}

define i64 @lround(half %x) {
  %r = call i64 @llvm.lround.i64.f16(half %x)
  ret i64 %r
}

define i64 @llround(half %x) {
  %r = call i64 @llvm.llround.i64.f16(half %x)
  ret i64 %r
}

define i64 @lrint(half %x) {
  %r = call i64 @llvm.lrint.i64.f16(half %x)
  ret i64 %r
}

define i64 @llrint(half %x) {
  %r = call i64 @llvm.llrint.i64.f16(half %x)
  ret i64 %r
}

define i16 @float_to_storage(float %x) {
  %r = call i16 @llvm.convert.to.fp16.f32(float %x)
  ret i16 %r
}

define float @float_from_storage(i16 %x) {
  %r = call float @llvm.convert.from.fp16.f32(i16 %x)
  ret float %r
}

; The pair rounds, so it cannot be dropped.
define float @float_round_trip(float %x) {
  %narrow = fptrunc float %x to half
  %r = fpext half %narrow to float
  ret float %r
}

; The two roundings cannot be merged.
define half @narrow_in_two_steps(double %x) {
  %step = fptrunc double %x to float
  %r = fptrunc float %step to half
  ret half %r
}

; Integers above 2048 are rounded on the way.
define i16 @integer_round_trip(i16 %n) {
  %x = sitofp i16 %n to half
  %r = fptosi half %x to i16
  ret i16 %r
}

; -2049 rounds to -2048, which fits, so this is no plain trunc.
define i12 @integer_round_trip_to_fewer_bits(i16 %n) {
  %x = sitofp i16 %n to half
  %r = fptosi half %x to i12
  ret i12 %r
}

; Adding the integers first skips a rounding.
define half @add_of_converted_integers(i8 %m, i8 %n) {
  %wide = sext i8 %m to i16
  %scaled = shl i16 %wide, 5
  %odd = or i16 %scaled, 1
  %x = sitofp i16 %odd to half
  %y = sitofp i8 %n to half
  %r = fadd half %x, %y
  ret half %r
}

declare float @llvm.convert.from.fp16.f32(i16)
declare i16 @llvm.convert.to.fp16.f32(float)
declare i8 @llvm.fptosi.sat.i8.f16(half)
declare i8 @llvm.fptoui.sat.i8.f16(half)
declare i64 @llvm.llrint.i64.f16(half)
declare i64 @llvm.llround.i64.f16(half)
declare i64 @llvm.lrint.i64.f16(half)
declare i64 @llvm.lround.i64.f16(half)
