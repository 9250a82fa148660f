define half @src(half %a, half %b) {
entry:
  %v1 = fdiv half %b, %a
  %v2 = fneg nsz half %v1
  ret half %v2
}

define half @tgt(half %a, half %b) {
entry:
  %0 = fneg nsz half %b
  %v2 = fdiv nsz half %0, %a
  ret half %v2
}
