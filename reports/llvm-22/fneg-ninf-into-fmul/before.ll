define half @f(half %a, half %b) {
entry:
  %v1 = fmul half %b, %a
  %v2 = fneg ninf half %v1
  ret half %v2
}
