define half @f(bfloat %a) {
entry:
  %v1 = fpext bfloat %a to float
  %0 = fptrunc float %v1 to half
  %v3 = fadd half %0, 0xH5400
  ret half %v3
}
