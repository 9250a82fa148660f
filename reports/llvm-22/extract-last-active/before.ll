target triple = "loongarch64-linux-gnu"

define half @f(<4 x half> %a, half %b, <4 x i1> %c) {
entry:
  %v1 = call half @llvm.experimental.vector.extract.last.active.v4f16(<4 x half> %a, <4 x i1> %c, half %b)
  ret half %v1
}

declare half @llvm.experimental.vector.extract.last.active.v4f16(<4 x half>, <4 x i1>, half)
