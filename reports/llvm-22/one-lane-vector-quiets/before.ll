target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-linux-gnueabihf"

define <1 x half> @f(<1 x half> %a) {
entry:
  ret <1 x half> %a
}
