; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x1 (1)
; expected  0x0000 (0)
; actual    0x8000 (-0)
; choice    not observed: it is wrong only if `%v1 = select nsz i1 %a, half 0xH0000, half 0xH3C00` gives 0x8000 (-0), where a plain run gives 0x0000 (0): nsz lets a zero have either sign

define half @f(i1 %a) {
entry:
  %v1 = select nsz i1 %a, half 0xH0000, half 0xH3C00
  %v2 = call half @llvm.fabs.f16(half %v1)
  ret half %v2
}

declare half @llvm.fabs.f16(half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(i1 %a) {;entry:; %v1 = select nsz i1 %a, half 0xH0000, half 0xH3C00; ret half %v1;};
