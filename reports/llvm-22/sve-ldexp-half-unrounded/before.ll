target triple = "aarch64-linux-gnu"

define float @f(half %a, i32 %b) {
entry:
  %v1 = call half @llvm.ldexp.f16.i32(half %a, i32 %b)
  %v2 = fpext half %v1 to float
  ret float %v2
}

declare half @llvm.ldexp.f16.i32(half, i32)
