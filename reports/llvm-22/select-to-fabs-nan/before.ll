define nofpclass(snan) half @f(half %a) {
entry:
  %v1 = fcmp oge half %a, 0xH0000
  %v2 = fneg half %a
  %v3 = select nsz i1 %v1, half %a, half %v2
  ret half %v3
}
