define float @f(bfloat %a) {
entry:
  %v1 = fptosi bfloat %a to i32
  %v3 = sitofp i32 %v1 to float
  ret float %v3
}
