target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define half @f(i16 %a) {
entry:
  %v1 = sext i16 %a to i32
  %0 = xor i32 -8388608, %v1
  %1 = ashr i32 %0, 30
  %2 = or i32 %1, 1
  %3 = sitofp i32 %v1 to float
  %4 = call fast float @llvm.amdgcn.rcp.f32(float %3)
  %5 = fmul fast float -8388608.0, %4
  %6 = call fast float @llvm.trunc.f32(float %5)
  %7 = fneg fast float %6
  %8 = call fast float @llvm.fma.f32(float %7, float %3, float -8388608.0)
  %9 = fptosi float %6 to i32
  %10 = call fast float @llvm.fabs.f32(float %8)
  %11 = call fast float @llvm.fabs.f32(float %3)
  %12 = fcmp fast oge float %10, %11
  %13 = select i1 %12, i32 %2, i32 0
  %14 = add i32 %9, %13
  %15 = shl i32 %14, 8
  %16 = ashr i32 %15, 8
  %v3 = sitofp i32 %16 to half
  ret half %v3
}

declare float @llvm.amdgcn.rcp.f32(float) #0

declare float @llvm.trunc.f32(float)

declare float @llvm.fma.f32(float, float, float)

declare float @llvm.fabs.f32(float)

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
