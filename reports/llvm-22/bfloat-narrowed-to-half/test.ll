; RUN: opt -passes=instcombine -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0xc780 (-65536)
; expected  0xfbfe (-65472)
; actual    0xfc00 (-inf)

define half @f(bfloat %a) {
entry:
  %v1 = fpext bfloat %a to float
  %v2 = fadd float 64.0, %v1
  %v3 = fptrunc float %v2 to half
  ret half %v3
}

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call half @f(bfloat 0xRC780)
  %r1 = bitcast half %r0 to i16
  %r2 = icmp eq i16 %r1, 64510
  call void @repro_show.i16(i16 %r1, i1 %r2)
  ret void
}

declare void @repro_show.i16(i16, i1)
