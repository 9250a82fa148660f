; RUN: opt -mcpu=gfx1100 -passes=amdgpu-simplifylib -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x00000000 (0)
; expected  0x7fc00000 (nan)
; actual    0x3f800000 (1)

target triple = "amdgcn-amd-amdhsa"

define float @f(float %a) {
entry:
  %v1 = call float @_Z4powrff(float %a, float 0.0)
  ret float %v1
}

declare float @_Z4powrff(float, float)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define float @f(float %a) #0 {;entry:; ret float 1.000000e+00;};attributes #0 = { "target-cpu"="gfx1100" };
