; RUN: opt -passes=instcombine -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0xbc00 (-1)
; expected  0x0000000100000000 (4294967296)
; actual    0x00000000ffffffff (4294967295)

define i64 @f(half %a) {
entry:
  %v1 = fptosi half %a to i32
  %v2 = uitofp i32 %v1 to float
  %v3 = fptosi float %v2 to i64
  ret i64 %v3
}

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call i64 @f(half 0xHBC00)
  %r1 = icmp eq i64 %r0, 4294967296
  call void @repro_show.i64(i64 %r0, i1 %r1)
  ret void
}

declare void @repro_show.i64(i64, i1)
