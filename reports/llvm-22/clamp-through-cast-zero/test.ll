; RUN: opt -passes=instcombine -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0x80000000 (-0)
; expected  0x8000 (-0)
; actual    0x0000 (0)

define half @f(float %a) {
entry:
  %v1 = fcmp ugt float %a, 0.0
  %v2 = fptrunc float %a to half
  %v3 = select i1 %v1, half 0xH0000, half %v2
  ret half %v3
}

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call half @f(float 0x8000000000000000)
  %r1 = bitcast half %r0 to i16
  %r2 = icmp eq i16 %r1, 32768
  call void @repro_show.i16(i16 %r1, i1 %r2)
  ret void
}

declare void @repro_show.i16(i16, i1)
