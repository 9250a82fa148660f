target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define void @f(ptr %a, ptr %b, i64 %c, bfloat %d, i64 %e, bfloat %f) {
entry:
  br label %bb1

bb1:
  %v1 = phi i64 [ %e, %entry ], [ %v5, %bb3 ]
  %v2 = getelementptr bfloat, ptr %a, i64 %v1
  %v3 = load bfloat, ptr %v2, align 2
  %v4 = fcmp oeq bfloat %v3, %f
  br i1 %v4, label %bb2, label %bb3

bb2:
  store bfloat %d, ptr %b, align 2
  br label %bb3

bb3:
  %v5 = add i64 %v1, 1
  %v6 = icmp eq i64 %v5, %c
  br i1 %v6, label %bb4, label %bb1

bb4:
  ret void
}
