target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define half @f() #0 {
entry:
  ret half 0xH0000
}

attributes #0 = { strictfp "target-features"="+sve" }
