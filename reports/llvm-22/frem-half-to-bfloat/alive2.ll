define bfloat @src(half %a) {
entry:
  %v1 = fpext half %a to float
  %v2 = frem float %v1, 0.0
  %v3 = fptrunc float %v2 to bfloat
  ret bfloat %v3
}

define bfloat @tgt(half %a) {
entry:
  %0 = frem half %a, 0xH0000
  %v3 = bitcast half %0 to bfloat
  ret bfloat %v3
}
