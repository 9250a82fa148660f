; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z15 < %s | FileCheck %s

; LLVM ERROR : Cannot select: i32 = truncate

target triple = "s390x-linux-gnu"

define <2 x half> @f(<2 x half> %a, <2 x half> %b) {
entry:
  %v1 = bitcast <2 x half> %a to <2 x i16>
  %v2 = icmp sgt <2 x i16> %v1, zeroinitializer
  %v3 = select <2 x i1> %v2, <2 x half> %a, <2 x half> %b
  ret <2 x half> %v3
}

; CHECK{LITERAL}: f
