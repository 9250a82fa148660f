target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define half @f(half %a, half %b) {
entry:
  br label %bb1

bb1:
  %v1 = phi i32 [ 0, %entry ], [ %v4, %bb1 ]
  %v2 = phi half [ %a, %entry ], [ %v3, %bb1 ]
  %v3 = call half @llvm.minimumnum.f16(half %v2, half %b)
  %v4 = add i32 %v1, 1
  %v5 = icmp eq i32 %v4, 3
  br i1 %v5, label %bb2, label %bb1

bb2:
  ret half %v3
}

declare half @llvm.minimumnum.f16(half, half)
