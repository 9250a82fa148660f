; RUN: opt -passes=instcombine -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0x8000 (-0)
; expected  0x0000 (0)
; actual    0x8000 (-0)

define half @f(half %a) {
entry:
  %v1 = call nsz half @llvm.sqrt.f16(half %a)
  %v2 = fadd half %v1, 0xH0000
  ret half %v2
}

declare half @llvm.sqrt.f16(half)

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call half @f(half 0xH8000)
  %r1 = bitcast half %r0 to i16
  %r2 = icmp eq i16 %r1, 0
  call void @repro_show.i16(i16 %r1, i1 %r2)
  ret void
}

declare void @repro_show.i16(i16, i1)
