; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; LLVM ERROR : Broken module found: Intrinsic has incorrect return type!

define <2 x half> @f(<2 x half> %a) {
entry:
  %v1 = shufflevector <2 x half> %a, <2 x half> poison, <2 x i32> zeroinitializer
  %v2 = call { <2 x half>, <2 x half> } @llvm.sincos.v2f16(<2 x half> %v1)
  %v3 = extractvalue { <2 x half>, <2 x half> } %v2, 1
  ret <2 x half> %v3
}

declare { <2 x half>, <2 x half> } @llvm.sincos.v2f16(<2 x half>)

; CHECK{LITERAL}: f
