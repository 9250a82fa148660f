; RUN: opt -mattr=+fullfp16,+bf16 -passes=slp-vectorizer -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S | FileCheck %s

; input     %a = 0x8000 (-32768), %b = 0x0000 (0)
; where     lane 0
; expected  [0x7f800000 (inf), 0x00000000 (0)]
; actual    [0x47000000 (32768), 0x00000000 (0)]

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define <2 x float> @f(i16 %a, i16 %b) {
entry:
  %v1 = sext i16 %a to i54
  %v2 = uitofp i54 %v1 to half
  %v3 = fpext half %v2 to float
  %v4 = sext i16 %b to i54
  %v5 = uitofp i54 %v4 to half
  %v6 = fpext half %v5 to float
  %v7 = insertelement <2 x float> poison, float %v3, i32 0
  %v8 = insertelement <2 x float> %v7, float %v6, i32 1
  ret <2 x float> %v8
}

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)
; CHECK: call void @repro_show.{{.*}}(i{{[0-9]+ -?[0-9]+}}, i1 true)

define void @repro_main() noinline optnone {
  %r0 = call <2 x float> @f(i16 -32768, i16 0)
  %r1 = bitcast <2 x float> %r0 to <2 x i32>
  %r2 = extractelement <2 x i32> %r1, i32 0
  %r3 = icmp eq i32 %r2, 2139095040
  call void @repro_show.i32(i32 %r2, i1 %r3)
  %r5 = bitcast <2 x float> %r0 to <2 x i32>
  %r6 = extractelement <2 x i32> %r5, i32 1
  %r7 = icmp eq i32 %r6, 0
  call void @repro_show.i32(i32 %r6, i1 %r7)
  ret void
}

declare void @repro_show.i32(i32, i1)
