; RUN: opt -passes=instcombine -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0x0000 (0)
; expected  0x7fc0 (nan)
; actual    0x7e00 (4.25353e+37)

define bfloat @f(half %a) {
entry:
  %v1 = fpext half %a to float
  %v2 = frem float %v1, 0.0
  %v3 = fptrunc float %v2 to bfloat
  ret bfloat %v3
}

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call bfloat @f(half 0xH0000)
  %r1 = bitcast bfloat %r0 to i16
  %r2 = sub i16 %r1, 32641
  %r3 = icmp ule i16 %r2, 126
  %r4 = sub i16 %r1, 65409
  %r5 = icmp ule i16 %r4, 126
  %r6 = or i1 %r3, %r5
  call void @repro_show.i16(i16 %r1, i1 %r6)
  ret void
}

declare void @repro_show.i16(i16, i1)
