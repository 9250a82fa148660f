; RUN: llc -mtriple=x86_64-linux-gnu < %s | FileCheck %s

; killed by SIGTRAP in X86 DAG->DAG Instruction Selection

target triple = "x86_64-linux-gnu"

define <2 x float> @f(<2 x float> %a) {
entry:
  %v1 = call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %a)
  ret <2 x float> %v1
}

declare <2 x float> @llvm.canonicalize.v2f32(<2 x float>)

; CHECK{LITERAL}: f
