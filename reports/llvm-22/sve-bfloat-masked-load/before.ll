target triple = "aarch64-linux-gnu"

define <8 x bfloat> @f(ptr %a, i32 %b, <8 x i1> %c) {
entry:
  %v1 = call <8 x bfloat> @llvm.vp.load.v8bf16.p0(ptr %a, <8 x i1> %c, i32 %b)
  ret <8 x bfloat> %v1
}

declare <8 x bfloat> @llvm.vp.load.v8bf16.p0(ptr, <8 x i1>, i32)
