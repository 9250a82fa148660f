target triple = "x86_64-linux-gnu"

define bfloat @f(bfloat %a, bfloat %b, i32 %c, bfloat %d) {
entry:
  switch i32 %c, label %bb1 [
    i32 0, label %bb2
    i32 1, label %bb3
  ]

bb1:
  br label %bb4

bb2:
  br label %bb4

bb3:
  br label %bb4

bb4:
  %v1 = phi bfloat [ %a, %bb1 ], [ %d, %bb2 ], [ %b, %bb3 ]
  ret bfloat %v1
}
