target triple = "x86_64-linux-gnu"

define bfloat @f(i32 %a) {
entry:
  %v1 = sitofp i32 %a to bfloat
  ret bfloat %v1
}
