define half @f(half %a, half %b, half %c) {
entry:
  %v1 = fsub half %b, %a
  %v2 = fsub ninf nsz half %c, %v1
  ret half %v2
}
