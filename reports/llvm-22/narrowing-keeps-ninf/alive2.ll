define half @src(half %a) {
entry:
  %v1 = fpext half %a to float
  %v2 = fadd ninf float %v1, 16.0
  %v3 = fptrunc float %v2 to half
  ret half %v3
}

define half @tgt(half %a) {
entry:
  %v3 = fadd ninf half %a, 0xH4C00
  ret half %v3
}
