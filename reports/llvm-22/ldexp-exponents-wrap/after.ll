define half @f(half %a) {
entry:
  ret half %a
}
