define half @src(half %a) {
entry:
  %v1 = fcmp uge half %a, 0xH3C00
  %v2 = select i1 %v1, half %a, half 0xH3C00
  %v3 = fcmp ule half %v2, 0xH3C00
  %v4 = select i1 %v3, half 0xH3C00, half %v2
  ret half %v4
}

define half @tgt(half %a) {
entry:
  %v1.inv = fcmp olt half %a, 0xH3C00
  %v2 = select i1 %v1.inv, half 0xH3C00, half %a
  ret half %v2
}
