; RUN: opt -mattr=+avx2,+f16c -passes=function-attrs -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|$)/d' | tr '\n' ';' | FileCheck %s

; input     none
; expected  [poison, 0x0000 (0)]
; actual    ub: the result, which is noundef, is poison

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define nofpclass(inf) <2 x half> @f() {
entry:
  ret <2 x half> <half 0xHFC00, half 0xH0000>
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define noundef nofpclass(inf) <2 x half> @f() #0 {;entry:; ret <2 x half> <half 0xHFC00, half 0xH0000>;};attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) "target-features"="+avx2,+f16c" };
