; RUN: llc -mtriple=s390x-linux-gnu < %s | FileCheck %s

; LLVM ERROR : Do not know how to promote this operator!

target triple = "s390x-linux-gnu"

define i8 @f(ptr %a, i8 %b) {
entry:
  %v1 = atomicrmw usub_cond ptr %a, i8 %b monotonic, align 1
  ret i8 %v1
}

; CHECK{LITERAL}: f
