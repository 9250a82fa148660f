; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck %s

; LLVM ERROR : Cannot select: i1 = fp_to_sint

target triple = "amdgcn-amd-amdhsa"

define i1 @f(bfloat %a) {
entry:
  %v1 = fptosi bfloat %a to i1
  ret i1 %v1
}

; CHECK{LITERAL}: f
