; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck %s

; LLVM ERROR : Cannot select: f16 = fptrunc_round

target triple = "amdgcn-amd-amdhsa"

define half @f(double %a) {
entry:
  %v1 = call half @llvm.fptrunc.round.f16.f64(double %a, metadata !"round.upward")
  ret half %v1
}

declare half @llvm.fptrunc.round.f16.f64(double, metadata)

; CHECK{LITERAL}: f
