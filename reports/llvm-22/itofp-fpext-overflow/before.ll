define float @f(bfloat %a) {
entry:
  %v1 = fptosi bfloat %a to i32
  %v2 = sitofp i32 %v1 to half
  %v3 = fpext half %v2 to float
  ret float %v3
}
