define i64 @f(half %a) {
entry:
  %v1 = fptosi half %a to i32
  %v3 = zext i32 %v1 to i64
  ret i64 %v3
}
