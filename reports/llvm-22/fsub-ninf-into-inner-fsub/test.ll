; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7c00 (inf), %b = 0x7c00 (inf), %c = 0x0000 (0)
; expected  0x7e00 (nan)
; actual    poison

define half @f(half %a, half %b, half %c) {
entry:
  %v1 = fsub half %b, %a
  %v2 = fsub ninf nsz half %c, %v1
  ret half %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(half %a, half %b, half %c) {;entry:; %0 = fsub ninf nsz half %a, %b; %v2 = fadd ninf nsz half %c, %0; ret half %v2;};
