; RUN: llc -mtriple=i686-linux-gnu < %s | FileCheck %s

; LLVM ERROR : Do not know how to split the result of this operator!

target triple = "i686-linux-gnu"

define <1 x half> @f(<1 x half> %a) {
entry:
  ret <1 x half> %a
}

; CHECK{LITERAL}: f
