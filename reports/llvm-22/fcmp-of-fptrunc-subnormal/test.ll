; RUN: opt -mcpu=gfx942 -passes=instcombine -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0x33800000 (5.9604645e-8)
; expected  0x0 (0)
; actual    0x1 (1)

target triple = "amdgcn-amd-amdhsa"

define i1 @f(float %a) #0 {
entry:
  %v1 = fptrunc float %a to half
  %v2 = fcmp ugt half %v1, 0xH0000
  ret i1 %v2
}

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r0 = call i1 @f(float 0x3E70000000000000)
  %r1 = zext i1 %r0 to i8
  %r2 = icmp eq i1 %r0, 0
  call void @repro_show.i8(i8 %r1, i1 %r2)
  ret void
}

declare void @repro_show.i8(i8, i1)
