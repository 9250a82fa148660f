define half @f(half %a, half %b, i1 %c) {
entry:
  %v1 = select nnan nsz i1 %c, half %b, half 0xH3C00
  %v2 = fdiv half %a, %v1
  ret half %v2
}
