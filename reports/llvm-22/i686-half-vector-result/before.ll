target triple = "i686-linux-gnu"

define <2 x half> @f() {
entry:
  ret <2 x half> zeroinitializer
}
