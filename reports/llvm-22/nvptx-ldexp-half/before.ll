target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define half @f(half %a, i32 %b) {
entry:
  %v1 = call half @llvm.ldexp.f16.i32(half %a, i32 %b)
  ret half %v1
}

declare half @llvm.ldexp.f16.i32(half, i32)
