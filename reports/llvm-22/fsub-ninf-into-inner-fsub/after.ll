define half @f(half %a, half %b, half %c) {
entry:
  %0 = fsub ninf nsz half %a, %b
  %v2 = fadd ninf nsz half %c, %0
  ret half %v2
}
