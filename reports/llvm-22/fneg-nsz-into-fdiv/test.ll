; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x0000 (0), %b = 0x3c00 (1)
; expected  0xfc00 (-inf)
; actual    0x7c00 (inf)
; choice    not observed: it is wrong only if `%v2 = fdiv nsz half %0, %a` gives 0x7c00 (inf), where a plain run gives 0xfc00 (-inf): nsz lets a zero have either sign

define half @f(half %a, half %b) {
entry:
  %v1 = fdiv half %b, %a
  %v2 = fneg nsz half %v1
  ret half %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(half %a, half %b) {;entry:; %0 = fneg nsz half %b; %v2 = fdiv nsz half %0, %a; ret half %v2;};
