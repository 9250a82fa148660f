target triple = "mips64el-linux-gnuabi64"

define i8 @f(ptr %a, i8 %b) {
entry:
  %v1 = atomicrmw umin ptr %a, i8 %b monotonic, align 1
  ret i8 %v1
}
