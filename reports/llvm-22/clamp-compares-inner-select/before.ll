define half @f(half %a) {
entry:
  %v1 = fcmp ugt half %a, 0xH3A00
  %v2 = select i1 %v1, half 0xH3A00, half %a
  %v3 = fcmp oge half %a, 0xHBA00
  %v4 = select nnan i1 %v3, half %v2, half 0xHBA00
  ret half %v4
}
