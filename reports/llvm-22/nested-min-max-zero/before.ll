define half @f(half %a, half %b) {
entry:
  %v1 = fcmp ule half %a, %b
  %v2 = select nnan i1 %v1, half %a, half %b
  %v3 = fcmp uge half %v2, %b
  %v4 = select nnan i1 %v3, half %b, half %v2
  ret half %v4
}
