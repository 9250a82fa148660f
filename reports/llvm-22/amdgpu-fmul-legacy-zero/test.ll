; RUN: opt -mcpu=gfx1100 -passes=instcombine -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0x80000000 (-0)
; expected  0x00000000 (0)
; actual    0x80000000 (-0)

target triple = "amdgcn-amd-amdhsa"

define float @f(float %a) {
entry:
  %v1 = call float @llvm.amdgcn.fmul.legacy(float 1.0, float %a)
  ret float %v1
}

declare float @llvm.amdgcn.fmul.legacy(float, float)

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call float @f(float 0x8000000000000000)
  %r1 = bitcast float %r0 to i32
  %r2 = icmp eq i32 %r1, 0
  call void @repro_show.i32(i32 %r1, i1 %r2)
  ret void
}

declare void @repro_show.i32(i32, i1)
