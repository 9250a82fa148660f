target triple = "x86_64-linux-gnu"

define i16 @f(bfloat %a) {
entry:
  %v1 = call bfloat @llvm.floor.bf16(bfloat %a)
  %v2 = bitcast bfloat %v1 to i16
  %v3 = ashr i16 %v2, 15
  ret i16 %v3
}

declare bfloat @llvm.floor.bf16(bfloat)
