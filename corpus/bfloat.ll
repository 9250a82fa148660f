; bfloat, and its likeness in size to half.

define bfloat @bfloat_fadd(bfloat %x, bfloat %y) {
  %r = fadd bfloat %x, %y
  ret bfloat %r
}

define bfloat @bfloat_fmul(bfloat %x, bfloat %y) {
  %r = fmul bfloat %x, %y
  ret bfloat %r
}

define bfloat @bfloat_fdiv(bfloat %x, bfloat %y) {
  %r = fdiv bfloat %x, %y
  ret bfloat %r
}

define bfloat @bfloat_frem(bfloat %x, bfloat %y) {
  %r = frem bfloat %x, %y
  ret bfloat %r
}

define bfloat @bfloat_fma(bfloat %x, bfloat %y, bfloat %z) {
  %r = call bfloat @llvm.fma.bf16(bfloat %x, bfloat %y, bfloat %z)
  ret bfloat %r
}

define bfloat @bfloat_sqrt(bfloat %x) {
  %r = call bfloat @llvm.sqrt.bf16(bfloat %x)
  ret bfloat %r
}

define float @fpext_bf16_to_f32(bfloat %x) {
  %r = fpext bfloat %x to float
  ret float %r
}

; Dropping the low bits is no rounding.
define bfloat @fptrunc_f32_to_bf16(float %x) {
  %r = fptrunc float %x to bfloat
  ret bfloat %r
}

define bfloat @fptrunc_f64_to_bf16(double %x) {
  %r = fptrunc double %x to bfloat
  ret bfloat %r
}

; Going through float rounds twice.
define bfloat @sitofp_i32_to_bf16(i32 %x) {
  %r = sitofp i32 %x to bfloat
  ret bfloat %r
}

define i32 @fptosi_bf16_to_i32(bfloat %x) {
  %r = fptosi bfloat %x to i32
  ret i32 %r
}

; The bitcast changes the value.
define float @half_bits_as_bfloat(half %x) {
  %other = bitcast half %x to bfloat
  %r = fpext bfloat %other to float
  ret float %r
}

; The same width at both ends, and still a conversion.
define bfloat @half_to_bfloat(half %x) {
  %wide = fpext half %x to float
  %r = fptrunc float %wide to bfloat
  ret bfloat %r
}

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
declare bfloat @llvm.sqrt.bf16(bfloat)
