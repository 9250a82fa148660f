; RUN: llc < %s -mtriple=aarch64-- -mattr=+fullfp16 | FileCheck %s
; RUN: llc < %s -mtriple=aarch64-- | FileCheck %s
; RUN: llc < %s -mtriple=aarch64-- -O0 | FileCheck %s

define half @fused(half %a, half %b, half %c) {
; CHECK-LABEL: fused
  %r = call half @llvm.fma.f16(half %a, half %b, half %c)
  ret half %r
}

declare half @llvm.fma.f16(half, half, half)
