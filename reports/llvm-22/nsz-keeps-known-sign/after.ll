define half @f(i1 %a) {
entry:
  %v1 = select nsz i1 %a, half 0xH0000, half 0xH3C00
  ret half %v1
}
