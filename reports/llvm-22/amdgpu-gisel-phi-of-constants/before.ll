target triple = "amdgcn-amd-amdhsa"

define half @f(i1 %a) {
entry:
  br i1 %a, label %bb1, label %bb2

bb1:
  br label %bb3

bb2:
  br label %bb3

bb3:
  %v1 = phi half [ 0xH4900, %bb1 ], [ 0xH0000, %bb2 ]
  ret half %v1
}
