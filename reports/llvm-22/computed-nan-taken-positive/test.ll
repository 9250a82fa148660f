; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0xffffffff (-1), %b = 0x0001 (1)
; expected  0x3f00 (16128)
; actual    0x7f00 (32512)
; choice    not observed: it is wrong only if `%v3 = fmul half %v2, 0xH0000` gives 0xfe00 (nan), where a plain run gives 0x7e00 (nan): LLVM leaves a computed NaN's sign and payload open

define i16 @f(i32 %a, i16 %b) {
entry:
  %v1 = lshr i32 %a, 1
  %v2 = sitofp i32 %v1 to half
  %v3 = fmul half %v2, 0xH0000
  %v4 = bitcast half %v3 to i16
  %v5 = ashr i16 %v4, %b
  ret i16 %v5
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define i16 @f(i32 %a, i16 %b) {;entry:; %v1 = lshr i32 %a, 1; %v2 = uitofp nneg i32 %v1 to half; %v3 = fmul half %v2, 0xH0000; %v4 = bitcast half %v3 to i16; %v5 = lshr i16 %v4, %b; ret i16 %v5;};
