define half @f(half %a) {
entry:
  %v1.inv = fcmp ole half %a, 0xH3A00
  %v2 = select i1 %v1.inv, half %a, half 0xH3A00
  %.inv = fcmp oge half %v2, 0xHBA00
  %v41 = select i1 %.inv, half %v2, half 0xHBA00
  ret half %v41
}
