; RUN: opt -mcpu=gfx1100 -passes=amdgpu-codegenprepare -S < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0xfffffc0000000000 (-4398046511104), %b = 0x0000000000000000 (0)
; expected  0x0000000000fffffc (16777212)
; actual    0x0000000000ffffff (16777215)

target triple = "amdgcn-amd-amdhsa"

define i64 @f(i64 %a, i64 %b) {
entry:
  %v1 = lshr i64 %a, 40
  %v2 = urem i64 %v1, 16777213
  %v3 = add i64 %v2, %b
  ret i64 %v3
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: define i64 @f(i64 %a, i64 %b) #0 {;entry:; %v1 = lshr i64 %a, 40; %0 = trunc i64 %v1 to i32; %1 = uitofp i32 %0 to float; %2 = call float @llvm.amdgcn.rcp.f32(float 0x416FFFFFA0000000); %3 = fmul float %1, %2; %4 = call float @llvm.trunc.f32(float %3); %5 = fneg float %4; %6 = call float @llvm.fma.f32(float %5, float 0x416FFFFFA0000000, float %1); %7 = fptoui float %4 to i32; %8 = call float @llvm.fabs.f32(float %6); %9 = call float @llvm.fabs.f32(float 0x416FFFFFA0000000); %10 = fcmp oge float %8, %9; %11 = select i1 %10, i32 1, i32 0; %12 = add i32 %7, %11; %13 = mul i32 %12, 16777213; %14 = sub i32 %0, %13; %15 = and i32 %14, 16777215; %16 = zext i32 %15 to i64; %v3 = add i64 %16, %b; ret i64 %v3;};attributes #0 = { "target-cpu"="gfx1100" };attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) };
