define half @src(half %a, half %b, i1 %c) {
entry:
  %v1 = fdiv half %a, %b
  %v2 = select nnan nsz i1 %c, half %v1, half %a
  ret half %v2
}

define half @tgt(half %a, half %b, i1 %c) {
entry:
  %v1 = select nnan nsz i1 %c, half %b, half 0xH3C00
  %v2 = fdiv half %a, %v1
  ret half %v2
}
