target triple = "aarch64-linux-gnu"

define <8 x bfloat> @f(<8 x bfloat> %a) {
entry:
  %v1 = fadd <8 x bfloat> %a, <bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080>
  ret <8 x bfloat> %v1
}
