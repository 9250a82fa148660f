define half @f(half %a) {
entry:
  %v1.inv = fcmp olt half %a, 0xH3C00
  %v2 = select i1 %v1.inv, half 0xH3C00, half %a
  ret half %v2
}
