; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x3c00 (1), %b = 0x7c00 (inf)
; expected  0x3c00 (1)
; actual    poison

define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.pow.f16(half %a, half %b)
  %v2 = fdiv ninf reassoc half %v1, %a
  ret half %v2
}

declare half @llvm.pow.f16(half, half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(half %a, half %b) {;entry:; %0 = fadd reassoc ninf half %b, 0xHBC00; %v2 = call reassoc ninf half @llvm.pow.f16(half %a, half %0); ret half %v2;};
