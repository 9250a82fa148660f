target triple = "i686-linux-gnu"

define bfloat @f(bfloat %a) {
entry:
  %v1 = alloca bfloat, align 2
  store bfloat %a, ptr %v1, align 2
  %v2 = load bfloat, ptr %v1, align 2
  ret bfloat %v2
}
