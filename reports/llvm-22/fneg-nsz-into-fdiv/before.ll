define half @f(half %a, half %b) {
entry:
  %v1 = fdiv half %b, %a
  %v2 = fneg nsz half %v1
  ret half %v2
}
