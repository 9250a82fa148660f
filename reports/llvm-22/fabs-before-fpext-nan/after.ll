define i32 @f(half %a) {
entry:
  %0 = call half @llvm.fabs.f16(half %a)
  %v2 = fpext half %0 to float
  %v3 = bitcast float %v2 to i32
  ret i32 %v3
}

declare half @llvm.fabs.f16(half)
