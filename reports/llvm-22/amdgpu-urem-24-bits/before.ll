target triple = "amdgcn-amd-amdhsa"

define i64 @f(i64 %a, i64 %b) {
entry:
  %v1 = lshr i64 %a, 40
  %v2 = urem i64 %v1, 16777213
  %v3 = add i64 %v2, %b
  ret i64 %v3
}
