define i16 @f(i32 %a, i16 %b) {
entry:
  %v1 = lshr i32 %a, 1
  %v2 = sitofp i32 %v1 to half
  %v3 = fmul half %v2, 0xH0000
  %v4 = bitcast half %v3 to i16
  %v5 = ashr i16 %v4, %b
  ret i16 %v5
}
