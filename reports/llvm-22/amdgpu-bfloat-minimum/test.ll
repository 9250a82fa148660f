; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck %s

; LLVM ERROR : Cannot select: bf16 = fminnum_ieee

target triple = "amdgcn-amd-amdhsa"

define bfloat @f(bfloat %a, bfloat %b) {
entry:
  %v1 = call nnan bfloat @llvm.minimum.bf16(bfloat %a, bfloat %b)
  ret bfloat %v1
}

declare bfloat @llvm.minimum.bf16(bfloat, bfloat)

; CHECK{LITERAL}: f
