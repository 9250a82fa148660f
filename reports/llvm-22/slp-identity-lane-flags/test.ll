; RUN: opt -mattr=+avx2,+f16c -passes=slp-vectorizer -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x0000 (0), 0x0000 (0), 0x7c00 (inf), 0x0000 (0)]
;           %b = [0x0000 (0), 0x0000 (0), 0x0000 (0), 0x0000 (0)]
; where     lane 0
; expected  [0x7c00 (inf), 0x0000 (0), 0x0000 (0), 0x0000 (0)]
; actual    [poison, 0x0000 (0), 0x0000 (0), 0x0000 (0)]

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define <4 x half> @f(<4 x half> %a, <4 x half> %b) {
entry:
  %v1 = extractelement <4 x half> %a, i32 1
  %v2 = fadd ninf half %v1, 0xH0000
  %v3 = extractelement <4 x half> %a, i32 2
  %v4 = insertelement <4 x half> %b, half %v2, i32 1
  %v5 = insertelement <4 x half> %v4, half %v3, i32 0
  ret <4 x half> %v5
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define <4 x half> @f(<4 x half> %a, <4 x half> %b) #0 {;entry:; %0 = shufflevector <4 x half> %a, <4 x half> poison, <2 x i32> <i32 1, i32 2>; %1 = fadd ninf <2 x half> %0, <half 0xH0000, half 0xH8000>; %2 = shufflevector <2 x half> %1, <2 x half> poison, <4 x i32> <i32 1, i32 0, i32 poison, i32 poison>; %v41 = shufflevector <4 x half> %b, <4 x half> %2, <4 x i32> <i32 4, i32 5, i32 2, i32 3>; ret <4 x half> %v41;};attributes #0 = { "target-features"="+avx2,+f16c" };
