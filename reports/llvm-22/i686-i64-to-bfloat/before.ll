target triple = "i686-linux-gnu"

define bfloat @f(i64 %a) {
entry:
  %v1 = sitofp i64 %a to bfloat
  ret bfloat %v1
}
