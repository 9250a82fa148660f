target triple = "i686-linux-gnu"

define <1 x half> @f(<1 x half> %a) {
entry:
  ret <1 x half> %a
}
