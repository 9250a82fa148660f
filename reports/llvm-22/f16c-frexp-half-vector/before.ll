target triple = "x86_64-linux-gnu"

define { <2 x half>, <2 x i32> } @f(<2 x half> %a) {
entry:
  %v1 = call { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half> %a)
  ret { <2 x half>, <2 x i32> } %v1
}

declare { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half>)
