target triple = "x86_64-linux-gnu"

define bfloat @f(ptr %a, bfloat %b) {
entry:
  %v1 = atomicrmw fsub ptr %a, bfloat %b monotonic, align 2
  ret bfloat %v1
}
