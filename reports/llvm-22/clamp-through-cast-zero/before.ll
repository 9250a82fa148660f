define half @f(float %a) {
entry:
  %v1 = fcmp ugt float %a, 0.0
  %v2 = fptrunc float %a to half
  %v3 = select i1 %v1, half 0xH0000, half %v2
  ret half %v3
}
