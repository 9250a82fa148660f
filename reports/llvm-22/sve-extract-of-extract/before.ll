target triple = "aarch64-linux-gnu"

define <2 x float> @f(<vscale x 4 x float> %a) {
entry:
  %v1 = call <vscale x 2 x float> @llvm.vector.extract.nxv2f32.nxv4f32(<vscale x 4 x float> %a, i64 2)
  %v2 = call <2 x float> @llvm.vector.extract.v2f32.nxv2f32(<vscale x 2 x float> %v1, i64 0)
  ret <2 x float> %v2
}

declare <vscale x 2 x float> @llvm.vector.extract.nxv2f32.nxv4f32(<vscale x 4 x float>, i64)

declare <2 x float> @llvm.vector.extract.v2f32.nxv2f32(<vscale x 2 x float>, i64)
