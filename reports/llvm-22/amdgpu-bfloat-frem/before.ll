target triple = "amdgcn-amd-amdhsa"

define bfloat @f(bfloat %a, bfloat %b) {
entry:
  %v1 = frem bfloat %a, %b
  ret bfloat %v1
}
