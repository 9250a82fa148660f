define half @f(half %a, half %b) {
entry:
  %0 = fneg ninf half %a
  %v2 = fmul ninf half %b, %0
  ret half %v2
}
