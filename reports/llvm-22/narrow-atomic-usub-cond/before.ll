target triple = "s390x-linux-gnu"

define i8 @f(ptr %a, i8 %b) {
entry:
  %v1 = atomicrmw usub_cond ptr %a, i8 %b monotonic, align 1
  ret i8 %v1
}
