target triple = "aarch64-linux-gnu"

define half @f() #0 {
entry:
  %v1 = call half @llvm.experimental.constrained.fsub.f16(half 0xH0200, half 0xH0200, metadata !"round.dynamic", metadata !"fpexcept.ignore") #0
  ret half %v1
}

declare half @llvm.experimental.constrained.fsub.f16(half, half, metadata, metadata)

attributes #0 = { strictfp }
