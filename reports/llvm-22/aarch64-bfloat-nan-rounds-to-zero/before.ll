target triple = "aarch64-linux-gnu"

define bfloat @f(half %a) {
entry:
  %v1 = fpext half %a to float
  %v2 = fptrunc float %v1 to bfloat
  ret bfloat %v2
}
