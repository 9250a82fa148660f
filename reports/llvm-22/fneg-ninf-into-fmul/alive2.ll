define half @src(half %a, half %b) {
entry:
  %v1 = fmul half %b, %a
  %v2 = fneg ninf half %v1
  ret half %v2
}

define half @tgt(half %a, half %b) {
entry:
  %0 = fneg ninf half %a
  %v2 = fmul ninf half %b, %0
  ret half %v2
}
