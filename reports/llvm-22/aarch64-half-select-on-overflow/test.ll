; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s

; LLVM ERROR : Cannot select: f16 = AArch64ISD::CSEL

target triple = "aarch64-linux-gnu"

define half @f(i32 %a, half %b, half %c, i32 %d) {
entry:
  %v1 = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %d)
  %v2 = extractvalue { i32, i1 } %v1, 1
  %v3 = select i1 %v2, half %b, half %c
  ret half %v3
}

declare { i32, i1 } @llvm.smul.with.overflow.i32(i32, i32)

; CHECK{LITERAL}: f
