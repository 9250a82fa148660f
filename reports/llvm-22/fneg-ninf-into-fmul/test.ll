; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7c00 (inf), %b = 0x0000 (0)
; expected  0xfe00 (nan)
; actual    poison

define half @f(half %a, half %b) {
entry:
  %v1 = fmul half %b, %a
  %v2 = fneg ninf half %v1
  ret half %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(half %a, half %b) {;entry:; %0 = fneg ninf half %a; %v2 = fmul ninf half %b, %0; ret half %v2;};
