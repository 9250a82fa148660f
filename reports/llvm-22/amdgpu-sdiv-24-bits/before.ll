target triple = "amdgcn-amd-amdhsa"

define half @f(i16 %a) {
entry:
  %v1 = sext i16 %a to i32
  %v2 = sdiv i32 -8388608, %v1
  %v3 = sitofp i32 %v2 to half
  ret half %v3
}
