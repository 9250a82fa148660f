; RUN: opt -passes=instcombine -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7e00 (nan)
; expected  0x7fc00000 (2143289344)
; actual    0xffc00000 (-4194304)
; choice    not observed: it is wrong only if `%v2 = fpext half %0 to float` gives 0xffc00000 (nan), where a plain run gives 0x7fc00000 (nan): LLVM leaves a computed NaN's sign and payload open

define i32 @f(half %a) {
entry:
  %v1 = fpext half %a to float
  %v2 = call float @llvm.fabs.f32(float %v1)
  %v3 = bitcast float %v2 to i32
  ret i32 %v3
}

declare float @llvm.fabs.f32(float)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define i32 @f(half %a) {;entry:; %0 = call half @llvm.fabs.f16(half %a); %v2 = fpext half %0 to float; %v3 = bitcast float %v2 to i32; ret i32 %v3;};
