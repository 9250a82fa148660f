define half @f(half %a, half %b, i1 %c) {
entry:
  %v1 = fdiv half %a, %b
  %v2 = select nnan nsz i1 %c, half %v1, half %a
  ret half %v2
}
