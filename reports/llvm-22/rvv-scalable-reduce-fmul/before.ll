target triple = "riscv64-linux-gnu"

define float @f(float %a, <vscale x 1 x float> %b) {
entry:
  %v1 = call float @llvm.vector.reduce.fmul.nxv1f32(float %a, <vscale x 1 x float> %b)
  ret float %v1
}

declare float @llvm.vector.reduce.fmul.nxv1f32(float, <vscale x 1 x float>)
