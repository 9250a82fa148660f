target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define i64 @f(i64 %a, i64 %b) #0 {
entry:
  %v1 = lshr i64 %a, 40
  %0 = trunc i64 %v1 to i32
  %1 = uitofp i32 %0 to float
  %2 = call float @llvm.amdgcn.rcp.f32(float 16777213.0)
  %3 = fmul float %1, %2
  %4 = call float @llvm.trunc.f32(float %3)
  %5 = fneg float %4
  %6 = call float @llvm.fma.f32(float %5, float 16777213.0, float %1)
  %7 = fptoui float %4 to i32
  %8 = call float @llvm.fabs.f32(float %6)
  %9 = call float @llvm.fabs.f32(float 16777213.0)
  %10 = fcmp oge float %8, %9
  %11 = select i1 %10, i32 1, i32 0
  %12 = add i32 %7, %11
  %13 = mul i32 %12, 16777213
  %14 = sub i32 %0, %13
  %15 = and i32 %14, 16777215
  %16 = zext i32 %15 to i64
  %v3 = add i64 %16, %b
  ret i64 %v3
}

declare float @llvm.amdgcn.rcp.f32(float) #1

declare float @llvm.trunc.f32(float)

declare float @llvm.fma.f32(float, float, float)

declare float @llvm.fabs.f32(float)

attributes #0 = { "target-cpu"="gfx1100" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
