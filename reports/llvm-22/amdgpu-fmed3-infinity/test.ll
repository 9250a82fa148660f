; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7e00 (nan), %b = 0x7e00 (nan)
; expected  0x7c00 (inf)
; actual    0x7e00 (nan)

target triple = "amdgcn-amd-amdhsa"

define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.amdgcn.fmed3.f16(half 0xH7C00, half %a, half %b)
  ret half %v1
}

declare half @llvm.amdgcn.fmed3.f16(half, half, half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(half %a, half %b) {;entry:; %v1 = call half @llvm.maxnum.f16(half %a, half %b); ret half %v1;};
