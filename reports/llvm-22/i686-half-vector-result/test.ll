; RUN: llc -mtriple=i686-linux-gnu < %s | FileCheck %s

; killed by SIGTRAP in X86 DAG->DAG Instruction Selection

target triple = "i686-linux-gnu"

define <2 x half> @f() {
entry:
  ret <2 x half> zeroinitializer
}

; CHECK{LITERAL}: f
