define half @f(bfloat %a) {
entry:
  %v1 = fpext bfloat %a to float
  %v2 = fadd float 64.0, %v1
  %v3 = fptrunc float %v2 to half
  ret half %v3
}
