target triple = "aarch64-linux-gnu"

define <vscale x 8 x half> @f(<vscale x 8 x half> %a, ptr %b, <vscale x 8 x i1> %c) {
entry:
  %v1 = call <vscale x 8 x half> @llvm.masked.expandload.nxv8f16(ptr %b, <vscale x 8 x i1> %c, <vscale x 8 x half> %a)
  ret <vscale x 8 x half> %v1
}

declare <vscale x 8 x half> @llvm.masked.expandload.nxv8f16(ptr, <vscale x 8 x i1>, <vscale x 8 x half>)
