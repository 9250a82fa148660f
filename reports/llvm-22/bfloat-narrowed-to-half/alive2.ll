define half @src(bfloat %a) {
entry:
  %v1 = fpext bfloat %a to float
  %v2 = fadd float 64.0, %v1
  %v3 = fptrunc float %v2 to half
  ret half %v3
}

define half @tgt(bfloat %a) {
entry:
  %v1 = fpext bfloat %a to float
  %0 = fptrunc float %v1 to half
  %v3 = fadd half %0, 0xH5400
  ret half %v3
}
