define half @f(half %a) {
entry:
  %v3 = fadd ninf half %a, 0xH4C00
  ret half %v3
}
