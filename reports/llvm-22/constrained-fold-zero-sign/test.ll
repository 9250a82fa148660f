; RUN: opt -mattr=+sve -passes=early-cse -S < %s | opt '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -force-remove-attribute=repro_main:optnone -force-remove-attribute=repro_main:noinline -inline-threshold=1000000 -unroll-threshold=1000000 -S -force-attribute=f:alwaysinline | FileCheck %s

; input     rounding mode = round.downward
; expected  0x8000 (-0)
; actual    0x0000 (0)

target triple = "aarch64-linux-gnu"

define half @f() #0 {
entry:
  %v1 = call half @llvm.experimental.constrained.fsub.f16(half 0xH0200, half 0xH0200, metadata !"round.dynamic", metadata !"fpexcept.ignore") #0
  ret half %v1
}

declare half @llvm.experimental.constrained.fsub.f16(half, half, metadata, metadata)

attributes #0 = { strictfp }

; The second opt folds this to constants: each result, and whether it is allowed.
; CHECK-LABEL: define void @repro_main(
; CHECK-NOT: call void @repro_show.{{.*, i1 (false|poison|undef)}})
; CHECK-NOT: call void @repro_show.{{.* undef, }}
; CHECK: ret void

define void @repro_main() noinline optnone {
  %r0 = call half @f()
  %r1 = bitcast half %r0 to i16
  %r2 = icmp eq i16 %r1, 32768
  call void @repro_show.i16(i16 %r1, i1 %r2)
  ret void
}

declare void @repro_show.i16(i16, i1)
