; RUN: opt -passes=instcombine -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0x4780 (65536)
; expected  0x7f800000 (inf)
; actual    0x47800000 (65536)

define float @f(bfloat %a) {
entry:
  %v1 = fptosi bfloat %a to i32
  %v2 = sitofp i32 %v1 to half
  %v3 = fpext half %v2 to float
  ret float %v3
}

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call float @f(bfloat 0xR4780)
  %r1 = bitcast float %r0 to i32
  %r2 = icmp eq i32 %r1, 2139095040
  call void @repro_show.i32(i32 %r1, i1 %r2)
  ret void
}

declare void @repro_show.i32(i32, i1)
