target triple = "x86_64-linux-gnu"

define i16 @f(bfloat nofpclass(inf) %a) {
entry:
  %v1 = bitcast bfloat %a to i16
  %v2 = and i16 %v1, -32768
  ret i16 %v2
}
