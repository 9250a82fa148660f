target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define void @f(ptr %a, ptr %b, i64 %c, bfloat %d, i64 %e, bfloat %f) #0 {
entry:
  %0 = sub i64 %c, %e
  %min.iters.check = icmp ult i64 %0, 8
  br i1 %min.iters.check, label %scalar.ph, label %vector.memcheck

vector.memcheck:
  %scevgep = getelementptr i8, ptr %b, i64 2
  %1 = shl i64 %e, 1
  %scevgep1 = getelementptr i8, ptr %a, i64 %1
  %2 = shl i64 %c, 1
  %scevgep2 = getelementptr i8, ptr %a, i64 %2
  %bound0 = icmp ult ptr %b, %scevgep2
  %bound1 = icmp ult ptr %scevgep1, %scevgep
  %found.conflict = and i1 %bound0, %bound1
  br i1 %found.conflict, label %scalar.ph, label %vector.ph

vector.ph:
  %n.mod.vf = urem i64 %0, 8
  %n.vec = sub i64 %0, %n.mod.vf
  %3 = add i64 %e, %n.vec
  %broadcast.splatinsert = insertelement <8 x bfloat> poison, bfloat %f, i64 0
  %broadcast.splat = shufflevector <8 x bfloat> %broadcast.splatinsert, <8 x bfloat> poison, <8 x i32> zeroinitializer
  br label %vector.body

vector.body:
  %index = phi i64 [ 0, %vector.ph ], [ %index.next, %pred.store.continue16 ]
  %offset.idx = add i64 %e, %index
  %4 = getelementptr bfloat, ptr %a, i64 %offset.idx
  %wide.load = load <8 x bfloat>, ptr %4, align 2, !alias.scope !0
  %5 = fcmp oeq <8 x bfloat> %wide.load, %broadcast.splat
  %6 = extractelement <8 x i1> %5, i32 0
  br i1 %6, label %pred.store.if, label %pred.store.continue

pred.store.if:
  store bfloat %d, ptr %b, align 2, !alias.scope !3, !noalias !0
  br label %pred.store.continue

pred.store.continue:
  %7 = extractelement <8 x i1> %5, i32 1
  br i1 %7, label %pred.store.if3, label %pred.store.continue4

pred.store.if3:
  store bfloat %d, ptr %b, align 2, !alias.scope !3, !noalias !0
  br label %pred.store.continue4

pred.store.continue4:
  %8 = extractelement <8 x i1> %5, i32 2
  br i1 %8, label %pred.store.if5, label %pred.store.continue6

pred.store.if5:
  store bfloat %d, ptr %b, align 2, !alias.scope !3, !noalias !0
  br label %pred.store.continue6

pred.store.continue6:
  %9 = extractelement <8 x i1> %5, i32 3
  br i1 %9, label %pred.store.if7, label %pred.store.continue8

pred.store.if7:
  store bfloat %d, ptr %b, align 2, !alias.scope !3, !noalias !0
  br label %pred.store.continue8

pred.store.continue8:
  %10 = extractelement <8 x i1> %5, i32 4
  br i1 %10, label %pred.store.if9, label %pred.store.continue10

pred.store.if9:
  store bfloat %d, ptr %b, align 2, !alias.scope !3, !noalias !0
  br label %pred.store.continue10

pred.store.continue10:
  %11 = extractelement <8 x i1> %5, i32 5
  br i1 %11, label %pred.store.if11, label %pred.store.continue12

pred.store.if11:
  store bfloat %d, ptr %b, align 2, !alias.scope !3, !noalias !0
  br label %pred.store.continue12

pred.store.continue12:
  %12 = extractelement <8 x i1> %5, i32 6
  br i1 %12, label %pred.store.if13, label %pred.store.continue14

pred.store.if13:
  store bfloat %d, ptr %b, align 2, !alias.scope !3, !noalias !0
  br label %pred.store.continue14

pred.store.continue14:
  %13 = extractelement <8 x i1> %5, i32 7
  br i1 %13, label %pred.store.if15, label %pred.store.continue16

pred.store.if15:
  store bfloat %d, ptr %b, align 2, !alias.scope !3, !noalias !0
  br label %pred.store.continue16

pred.store.continue16:
  %index.next = add nuw i64 %index, 8
  %14 = icmp eq i64 %index.next, %n.vec
  br i1 %14, label %middle.block, label %vector.body, !llvm.loop !5

middle.block:
  %cmp.n = icmp eq i64 %0, %n.vec
  br i1 %cmp.n, label %bb4, label %scalar.ph

scalar.ph:
  %bc.resume.val = phi i64 [ %3, %middle.block ], [ %e, %entry ], [ %e, %vector.memcheck ]
  br label %bb1

bb1:
  %v1 = phi i64 [ %bc.resume.val, %scalar.ph ], [ %v5, %bb3 ]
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
  br i1 %v6, label %bb4, label %bb1, !llvm.loop !8

bb4:
  ret void
}

attributes #0 = { "target-features"="+sve" }

!0 = !{!1}
!3 = !{!4}
!5 = distinct !{!5, !6, !7}
!8 = distinct !{!8, !6}
!1 = distinct !{!1, !2}
!4 = distinct !{!4, !2}
!6 = !{!"llvm.loop.isvectorized", i32 1}
!7 = !{!"llvm.loop.unroll.runtime.disable"}
!2 = distinct !{!2, !"LVerDomain"}
