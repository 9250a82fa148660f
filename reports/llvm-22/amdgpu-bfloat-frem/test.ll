; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck %s

; error: no libcall available for frem

target triple = "amdgcn-amd-amdhsa"

define bfloat @f(bfloat %a, bfloat %b) {
entry:
  %v1 = frem bfloat %a, %b
  ret bfloat %v1
}

; CHECK{LITERAL}: f
