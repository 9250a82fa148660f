; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x0000 (0)
; expected  0x0000 (0)
; actual    0x8000 (-0)
; choice    not observed: it is wrong only if `%v1 = call nsz half @llvm.sqrt.f16(half %a)` gives 0x8000 (-0), where a plain run gives 0x0000 (0): nsz lets a zero have either sign

define half @f(half %a) {
entry:
  %v1 = call nsz half @llvm.sqrt.f16(half %a)
  %v2 = fadd half %v1, 0xH0000
  ret half %v2
}

declare half @llvm.sqrt.f16(half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(half %a) {;entry:; %v1 = call nsz half @llvm.sqrt.f16(half %a); ret half %v1;};
