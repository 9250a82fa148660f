define half @f(float %a) {
entry:
  %0 = fcmp olt float %a, 0.0
  %v31 = select i1 %0, float %a, float 0.0
  %v3 = fptrunc float %v31 to half
  ret half %v3
}
