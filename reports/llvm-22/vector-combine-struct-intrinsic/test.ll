; RUN: opt -mattr=+avx2,+f16c '-passes=default<O3>' -S < %s | FileCheck %s

; killed by SIGSEGV

target triple = "x86_64-linux-gnu"

define { <2 x half>, <2 x half> } @f(<2 x half> %a) {
entry:
  %v1 = shufflevector <2 x half> %a, <2 x half> poison, <2 x i32> zeroinitializer
  %v2 = call { <2 x half>, <2 x half> } @llvm.sincos.v2f16(<2 x half> %v1)
  ret { <2 x half>, <2 x half> } %v2
}

declare { <2 x half>, <2 x half> } @llvm.sincos.v2f16(<2 x half>)

; CHECK{LITERAL}: f
