; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; LLVM ERROR : Broken module found: Instruction does not dominate all uses!

define nofpclass(nan) <1 x half> @f(half %a, <1 x half> %b, i32 %c) {
entry:
  %v1 = fmul half %a, 0xH0000
  %v2 = insertelement <1 x half> %b, half %v1, i32 %c
  ret <1 x half> %v2
}

; CHECK{LITERAL}: f
