define half @f(half %a) {
entry:
  ret half 0xH8000
}
