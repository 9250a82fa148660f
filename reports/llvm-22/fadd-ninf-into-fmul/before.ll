target triple = "amdgcn-amd-amdhsa"

define half @f(half %a, half %b, half %c) {
entry:
  %v1 = fneg half %a
  %v2 = fmul half %v1, %b
  %v3 = fadd ninf half %v2, %c
  ret half %v3
}
