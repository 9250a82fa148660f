; RUN: opt -passes=amdgpu-codegenprepare -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0xffff (-1)
; expected  0x7c00 (inf)
; actual    0xfc00 (-inf)

target triple = "amdgcn-amd-amdhsa"

define half @f(i16 %a) {
entry:
  %v1 = sext i16 %a to i32
  %v2 = sdiv i32 -8388608, %v1
  %v3 = sitofp i32 %v2 to half
  ret half %v3
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define half @f(i16 %a) {;entry:; %v1 = sext i16 %a to i32; %0 = xor i32 -8388608, %v1; %1 = ashr i32 %0, 30; %2 = or i32 %1, 1; %3 = sitofp i32 %v1 to float; %4 = call fast float @llvm.amdgcn.rcp.f32(float %3); %5 = fmul fast float 0xC160000000000000, %4; %6 = call fast float @llvm.trunc.f32(float %5); %7 = fneg fast float %6; %8 = call fast float @llvm.fma.f32(float %7, float %3, float 0xC160000000000000); %9 = fptosi float %6 to i32; %10 = call fast float @llvm.fabs.f32(float %8); %11 = call fast float @llvm.fabs.f32(float %3); %12 = fcmp fast oge float %10, %11; %13 = select i1 %12, i32 %2, i32 0; %14 = add i32 %9, %13; %15 = shl i32 %14, 8; %16 = ashr i32 %15, 8; %v3 = sitofp i32 %16 to half; ret half %v3;};
