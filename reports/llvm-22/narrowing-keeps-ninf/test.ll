; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7bff (65504)
; expected  0x7c00 (inf)
; actual    poison

define half @f(half %a) {
entry:
  %v1 = fpext half %a to float
  %v2 = fadd ninf float %v1, 16.0
  %v3 = fptrunc float %v2 to half
  ret half %v3
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(half %a) {;entry:; %v3 = fadd ninf half %a, 0xH4C00; ret half %v3;};
