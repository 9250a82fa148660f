define half @f(half %a, half %b) {
entry:
  %0 = fneg nsz half %b
  %v2 = fdiv nsz half %0, %a
  ret half %v2
}
