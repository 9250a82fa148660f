target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define bfloat @f(i1 %a) {
entry:
  %v1 = sitofp i1 %a to bfloat
  ret bfloat %v1
}
