define half @src(half %a) {
entry:
  %v1 = fcmp oeq half %a, 0xH0000
  %v2 = fdiv half %a, 0xH7C00
  %v3 = select i1 %v1, half %v2, half 0xH0000
  %v4 = fneg ninf half %v3
  ret half %v4
}

define half @tgt(half %a) {
entry:
  ret half 0xH8000
}
