; RUN: opt -passes=instcombine -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0x7e00 (nan)
; expected  0xba00 (-0.75)
; actual    0x3a00 (0.75)

define half @f(half %a) {
entry:
  %v1 = fcmp ugt half %a, 0xH3A00
  %v2 = select i1 %v1, half 0xH3A00, half %a
  %v3 = fcmp oge half %a, 0xHBA00
  %v4 = select nnan i1 %v3, half %v2, half 0xHBA00
  ret half %v4
}

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call half @f(half 0xH7E00)
  %r1 = bitcast half %r0 to i16
  %r2 = icmp eq i16 %r1, 47616
  call void @repro_show.i16(i16 %r1, i1 %r2)
  ret void
}

declare void @repro_show.i16(i16, i1)
