target triple = "amdgcn-amd-amdhsa"

define i1 @f(bfloat %a) {
entry:
  %v1 = fptosi bfloat %a to i1
  ret i1 %v1
}
