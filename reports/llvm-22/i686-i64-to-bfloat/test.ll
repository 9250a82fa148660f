; RUN: llc -mtriple=i686-linux-gnu < %s | FileCheck %s

; killed by SIGFPE in X86 DAG->DAG Instruction Selection

target triple = "i686-linux-gnu"

define bfloat @f(i64 %a) {
entry:
  %v1 = sitofp i64 %a to bfloat
  ret bfloat %v1
}

; CHECK{LITERAL}: f
