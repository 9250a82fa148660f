; RUN: llc -mtriple=mips-linux-gnu < %s | FileCheck %s

; LLVM ERROR : Cannot select: i32 = setcc

target triple = "mips-linux-gnu"

define double @f(double %a, double %b) {
entry:
  %v1 = call double @llvm.minimum.f64(double %b, double %a)
  ret double %v1
}

declare double @llvm.minimum.f64(double, double)

; CHECK{LITERAL}: f
