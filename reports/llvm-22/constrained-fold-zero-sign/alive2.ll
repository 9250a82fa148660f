target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define half @src() #0 {
entry:
  %v1 = call half @llvm.experimental.constrained.fsub.f16(half 0xH0200, half 0xH0200, metadata !"round.dynamic", metadata !"fpexcept.ignore") #0
  ret half %v1
}

define half @tgt() #1 {
entry:
  ret half 0xH0000
}

declare half @llvm.experimental.constrained.fsub.f16(half, half, metadata, metadata)

attributes #0 = { strictfp }
attributes #1 = { strictfp "target-features"="+sve" }
