target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-linux-gnueabihf"

define i64 @f(half %a) {
entry:
  %v1 = call i64 @llvm.lrint.i64.f16(half %a)
  ret i64 %v1
}

declare i64 @llvm.lrint.i64.f16(half)
