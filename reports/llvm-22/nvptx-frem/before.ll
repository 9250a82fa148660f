target triple = "nvptx64-nvidia-cuda"

define half @f(half %a, half %b) {
entry:
  %v1 = frem half %a, %b
  ret half %v1
}
