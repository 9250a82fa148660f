; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x3c00 (1), %b = 0x0000 (0), %c = 0x1 (1)
; expected  0x7c00 (inf)
; actual    0xfc00 (-inf)
; choice    not observed: it is wrong only if `%v1 = select nnan nsz i1 %c, half %b, half 0xH3C00` gives 0x8000 (-0), where a plain run gives 0x0000 (0): nsz lets a zero have either sign

define half @f(half %a, half %b, i1 %c) {
entry:
  %v1 = fdiv half %a, %b
  %v2 = select nnan nsz i1 %c, half %v1, half %a
  ret half %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(half %a, half %b, i1 %c) {;entry:; %v1 = select nnan nsz i1 %c, half %b, half 0xH3C00; %v2 = fdiv half %a, %v1; ret half %v2;};
