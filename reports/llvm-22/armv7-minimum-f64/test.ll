; RUN: llc -mtriple=armv7-linux-gnueabihf < %s | FileCheck %s

; LLVM ERROR : Cannot select: i32 = setcc

target triple = "armv7-linux-gnueabihf"

define double @f(double %a, double %b) {
entry:
  %v1 = call double @llvm.minimum.f64(double %a, double %b)
  ret double %v1
}

declare double @llvm.minimum.f64(double, double)

; CHECK{LITERAL}: f
