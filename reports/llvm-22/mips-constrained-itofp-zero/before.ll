target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mips-linux-gnu"

define float @f(i32 %a) #0 {
entry:
  %v1 = call float @llvm.experimental.constrained.uitofp.f32.i32(i32 %a, metadata !"round.dynamic", metadata !"fpexcept.ignore") #0
  ret float %v1
}

declare float @llvm.experimental.constrained.uitofp.f32.i32(i32, metadata, metadata)

attributes #0 = { strictfp }
