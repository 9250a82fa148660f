; RUN: llc -mtriple=armv7-linux-gnueabihf < %s | FileCheck %s

; LLVM ERROR : unsupported library call operation

target triple = "armv7-linux-gnueabihf"

define i64 @f(bfloat %a) {
entry:
  %v1 = call i64 @llvm.lrint.i64.bf16(bfloat %a)
  ret i64 %v1
}

declare i64 @llvm.lrint.i64.bf16(bfloat)

; CHECK{LITERAL}: f
