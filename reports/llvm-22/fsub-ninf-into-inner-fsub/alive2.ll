define half @src(half %a, half %b, half %c) {
entry:
  %v1 = fsub half %b, %a
  %v2 = fsub ninf nsz half %c, %v1
  ret half %v2
}

define half @tgt(half %a, half %b, half %c) {
entry:
  %0 = fsub ninf nsz half %a, %b
  %v2 = fadd ninf nsz half %c, %0
  ret half %v2
}
