target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define half @src(half %a, half %b) {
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

define half @tgt(half %a, half %b) #0 {
entry:
  br label %vector.ph

vector.ph:
  %broadcast.splatinsert = insertelement <4 x half> poison, half %b, i64 0
  %broadcast.splat = shufflevector <4 x half> %broadcast.splatinsert, <4 x half> poison, <4 x i32> zeroinitializer
  %broadcast.splatinsert1 = insertelement <4 x half> poison, half %a, i64 0
  %broadcast.splat2 = shufflevector <4 x half> %broadcast.splatinsert1, <4 x half> poison, <4 x i32> zeroinitializer
  br label %vector.body

vector.body:
  %index = phi i32 [ 0, %vector.ph ], [ %index.next, %vector.body ]
  %vec.phi = phi <4 x half> [ %broadcast.splat2, %vector.ph ], [ %1, %vector.body ]
  %broadcast.splatinsert3 = insertelement <4 x i32> poison, i32 %index, i64 0
  %broadcast.splat4 = shufflevector <4 x i32> %broadcast.splatinsert3, <4 x i32> poison, <4 x i32> zeroinitializer
  %vec.iv = add <4 x i32> %broadcast.splat4, <i32 0, i32 1, i32 2, i32 3>
  %0 = icmp ule <4 x i32> %vec.iv, <i32 2, i32 2, i32 2, i32 2>
  %1 = call <4 x half> @llvm.minimumnum.v4f16(<4 x half> %vec.phi, <4 x half> %broadcast.splat)
  %2 = select <4 x i1> %0, <4 x half> %1, <4 x half> %vec.phi
  %index.next = add nuw i32 %index, 4
  br i1 true, label %middle.block, label %vector.body, !llvm.loop !0

middle.block:
  %3 = call half @llvm.vector.reduce.fmin.v4f16(<4 x half> %2)
  br label %bb2

bb2:
  ret half %3
}

declare half @llvm.minimumnum.f16(half, half)

declare <4 x half> @llvm.minimumnum.v4f16(<4 x half>, <4 x half>)

declare half @llvm.vector.reduce.fmin.v4f16(<4 x half>)

attributes #0 = { "target-features"="+fullfp16,+bf16" }

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.isvectorized", i32 1}
!2 = !{!"llvm.loop.unroll.runtime.disable"}
