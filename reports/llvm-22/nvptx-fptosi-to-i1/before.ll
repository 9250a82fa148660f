target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define i1 @f(half %a) {
entry:
  %v1 = fptosi half %a to i1
  ret i1 %v1
}
