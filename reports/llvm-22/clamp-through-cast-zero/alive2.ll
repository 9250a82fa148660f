define half @src(float %a) {
entry:
  %v1 = fcmp ugt float %a, 0.0
  %v2 = fptrunc float %a to half
  %v3 = select i1 %v1, half 0xH0000, half %v2
  ret half %v3
}

define half @tgt(float %a) {
entry:
  %0 = fcmp olt float %a, 0.0
  %v31 = select i1 %0, float %a, float 0.0
  %v3 = fptrunc float %v31 to half
  ret half %v3
}
