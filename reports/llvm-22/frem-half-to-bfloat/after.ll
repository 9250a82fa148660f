define bfloat @f(half %a) {
entry:
  %0 = frem half %a, 0xH0000
  %v3 = bitcast half %0 to bfloat
  ret bfloat %v3
}
