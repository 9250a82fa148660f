; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel < %s | FileCheck %s

; LLVM ERROR : cannot select: %_:vgpr_32(s16) = G_TRUNC %_:vgpr_32(s32)

target triple = "amdgcn-amd-amdhsa"

define float @f(half %a, float %b, float %c) {
entry:
  %v1 = fpext half %a to float
  %v2 = call float @llvm.fma.f32(float %v1, float %b, float %c)
  ret float %v2
}

declare float @llvm.fma.f32(float, float, float)

; CHECK{LITERAL}: f
