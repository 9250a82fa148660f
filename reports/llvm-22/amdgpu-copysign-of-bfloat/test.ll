; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck %s

; LLVM ERROR : Cannot select: f16 = fcopysign

target triple = "amdgcn-amd-amdhsa"

define half @f(bfloat %a, half %b) {
entry:
  %v1 = fpext bfloat %a to float
  %v2 = fptrunc float %v1 to half
  %v3 = call half @llvm.copysign.f16(half %b, half %v2)
  ret half %v3
}

declare half @llvm.copysign.f16(half, half)

; CHECK{LITERAL}: f
