define i32 @src(half %a) {
entry:
  %v1 = fpext half %a to float
  %v2 = call float @llvm.fabs.f32(float %v1)
  %v3 = bitcast float %v2 to i32
  ret i32 %v3
}

define i32 @tgt(half %a) {
entry:
  %0 = call half @llvm.fabs.f16(half %a)
  %v2 = fpext half %0 to float
  %v3 = bitcast float %v2 to i32
  ret i32 %v3
}

declare float @llvm.fabs.f32(float)

declare half @llvm.fabs.f16(half)
