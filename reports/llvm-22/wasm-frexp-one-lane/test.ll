; RUN: llc -mtriple=wasm32-unknown-unknown < %s | FileCheck %s

; LLVM ERROR : Do not know how to soft promote this operator's result!

target triple = "wasm32-unknown-unknown"

define { <1 x half>, <1 x i32> } @f() {
entry:
  %v1 = call { <1 x half>, <1 x i32> } @llvm.frexp.v1f16.v1i32(<1 x half> zeroinitializer)
  ret { <1 x half>, <1 x i32> } %v1
}

declare { <1 x half>, <1 x i32> } @llvm.frexp.v1f16.v1i32(<1 x half>)

; CHECK{LITERAL}: f
