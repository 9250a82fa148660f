; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve2 < %s | FileCheck %s

; LLVM ERROR : Possible incorrect use of EVT ::getVectorNumElements() for scalable vector. Scalable flag may be dropped, use EVT ::getVectorElementCount() instead

target triple = "aarch64-linux-gnu"

define <vscale x 1 x half> @f(<vscale x 1 x half> %a, <vscale x 1 x half> %b) #0 {
entry:
  %v1 = call <vscale x 1 x half> @llvm.experimental.constrained.fadd.nxv1f16(<vscale x 1 x half> %a, <vscale x 1 x half> %b, metadata !"round.dynamic", metadata !"fpexcept.ignore") #0
  ret <vscale x 1 x half> %v1
}

declare <vscale x 1 x half> @llvm.experimental.constrained.fadd.nxv1f16(<vscale x 1 x half>, <vscale x 1 x half>, metadata, metadata)

attributes #0 = { strictfp }

; CHECK{LITERAL}: f
