; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; LLVM ERROR : Broken module found: Both operands to a binary operator are not of the same type!

define i1 @f(bfloat %a) {
entry:
  %v1 = bitcast bfloat %a to half
  %v2 = fcmp une half %v1, 0xH0000
  ret i1 %v2
}

; CHECK{LITERAL}: f
