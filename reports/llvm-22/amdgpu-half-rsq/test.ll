; RUN: opt -passes=amdgpu-codegenprepare -S < %s | FileCheck %s

; LLVM ERROR : Broken module found: Call parameter type does not match function signature!

target triple = "amdgcn-amd-amdhsa"

define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.sqrt.f16(half %b), !fpmath !{float 2.5}
  %v2 = fdiv half %a, %v1
  ret half %v2
}

declare half @llvm.sqrt.f16(half)

; CHECK{LITERAL}: f
