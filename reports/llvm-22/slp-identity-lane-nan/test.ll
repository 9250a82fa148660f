; RUN: opt -mattr=+avx2,+f16c -passes=slp-vectorizer -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7c01 (nan), %b = 0x0000 (0)
; where     lane 0
; expected  [0x7c01 (nan), 0x0000 (0), 0x0000 (0), 0x0000 (0)]
; actual    [0x7e00 (nan), 0x0000 (0), 0x0000 (0), 0x0000 (0)]

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define <4 x half> @f(half %a, half %b) {
entry:
  %v1 = fadd half %b, 0xH0000
  %v2 = insertelement <4 x half> zeroinitializer, half %a, i32 0
  %v3 = insertelement <4 x half> %v2, half %v1, i32 1
  ret <4 x half> %v3
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define <4 x half> @f(half %a, half %b) #0 {;entry:; %0 = insertelement <2 x half> poison, half %a, i32 0; %1 = insertelement <2 x half> %0, half %b, i32 1; %2 = fadd <2 x half> %1, <half 0xH8000, half 0xH0000>; %3 = shufflevector <2 x half> %2, <2 x half> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>; %v31 = shufflevector <4 x half> zeroinitializer, <4 x half> %3, <4 x i32> <i32 4, i32 5, i32 2, i32 3>; ret <4 x half> %v31;};attributes #0 = { "target-features"="+avx2,+f16c" };
