define i64 @src(half %a) {
entry:
  %v1 = fptosi half %a to i32
  %v2 = uitofp i32 %v1 to float
  %v3 = fptosi float %v2 to i64
  ret i64 %v3
}

define i64 @tgt(half %a) {
entry:
  %v1 = fptosi half %a to i32
  %v3 = zext i32 %v1 to i64
  ret i64 %v3
}
