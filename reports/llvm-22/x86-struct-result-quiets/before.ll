target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define { half, half, half, float } @f({ half, half, half, float } %a) {
entry:
  ret { half, half, half, float } %a
}
