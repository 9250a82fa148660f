define half @f(half %a, half %b) {
entry:
  %v1.inv = fcmp ogt half %a, %b
  %v2 = select nnan i1 %v1.inv, half %b, half %a
  ret half %v2
}
