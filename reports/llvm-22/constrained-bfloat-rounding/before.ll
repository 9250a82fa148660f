define bfloat @f(bfloat %a, bfloat %b) #0 {
entry:
  %v1 = call bfloat @llvm.experimental.constrained.fmul.bf16(bfloat %a, bfloat %b, metadata !"round.dynamic", metadata !"fpexcept.ignore") #0
  ret bfloat %v1
}

declare bfloat @llvm.experimental.constrained.fmul.bf16(bfloat, bfloat, metadata, metadata)

attributes #0 = { strictfp }
