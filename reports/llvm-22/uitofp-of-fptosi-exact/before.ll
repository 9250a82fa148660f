define i64 @f(half %a) {
entry:
  %v1 = fptosi half %a to i32
  %v2 = uitofp i32 %v1 to float
  %v3 = fptosi float %v2 to i64
  ret i64 %v3
}
