target triple = "riscv64-linux-gnu"

define <8 x half> @f(<8 x half> %a, <8 x i1> %b, i32 %c) {
entry:
  %v1 = call <8 x half> @llvm.vp.fneg.v8f16(<8 x half> %a, <8 x i1> %b, i32 %c)
  ret <8 x half> %v1
}

declare <8 x half> @llvm.vp.fneg.v8f16(<8 x half>, <8 x i1>, i32)
