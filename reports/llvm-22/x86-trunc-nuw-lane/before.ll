target triple = "x86_64-linux-gnu"

define <3 x i8> @f(<3 x i8> %a, i32 %b) {
entry:
  %v1 = trunc nuw i32 %b to i8
  %v2 = insertelement <3 x i8> %a, i8 %v1, i32 0
  %v3 = and <3 x i8> %v2, <i8 0, i8 11, i8 10>
  ret <3 x i8> %v3
}
