; RUN: llc -mtriple=x86_64-linux-gnu < %s | FileCheck %s

; killed by SIGFPE in X86 DAG->DAG Instruction Selection

target triple = "x86_64-linux-gnu"

define bfloat @f(float %a, bfloat %b) {
entry:
  %v1 = fptrunc float %a to bfloat
  %v2 = bitcast bfloat %v1 to i16
  %v3 = or i16 %v2, 1
  %v4 = bitcast i16 %v3 to bfloat
  %v5 = call bfloat @llvm.copysign.bf16(bfloat %b, bfloat %v4)
  ret bfloat %v5
}

declare bfloat @llvm.copysign.bf16(bfloat, bfloat)

; CHECK{LITERAL}: f
