target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define nofpclass(inf) <2 x half> @src() {
entry:
  ret <2 x half> <half 0xHFC00, half 0xH0000>
}

define noundef nofpclass(inf) <2 x half> @tgt() #0 {
entry:
  ret <2 x half> <half 0xHFC00, half 0xH0000>
}

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) "target-features"="+avx2,+f16c" }
