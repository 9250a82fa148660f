define bfloat @f(half %a) {
entry:
  %v1 = fpext half %a to float
  %v2 = frem float %v1, 0.0
  %v3 = fptrunc float %v2 to bfloat
  ret bfloat %v3
}
