target triple = "aarch64-linux-gnu"

define half @f(i32 %a) {
entry:
  %v1 = sitofp i32 %a to half
  %v2 = fmul half 0xH2800, %v1
  ret half %v2
}
