; Halves inside structs and arrays.

; A lowering must convert every field.
define { half, half } @make_pair(half %x, half %y) {
  %first = insertvalue { half, half } poison, half %x, 0
  %r = insertvalue { half, half } %first, half %y, 1
  ret { half, half } %r
}

define half @sum_of_pair({ half, half } %pair) {
  %x = extractvalue { half, half } %pair, 0
  %y = extractvalue { half, half } %pair, 1
  %r = fadd half %x, %y
  ret half %r
}

define { i8, half, float, half } @mixed_fields({ i8, half, float, half } %s) {
  %x = extractvalue { i8, half, float, half } %s, 1
  %y = fmul half %x, %x
  %r = insertvalue { i8, half, float, half } %s, half %y, 3
  ret { i8, half, float, half } %r
}

define half @nested_field({ i32, { half, [2 x half] } } %s) {
  %x = extractvalue { i32, { half, [2 x half] } } %s, 1, 1, 1
  %r = fneg half %x
  ret half %r
}

define half @constant_field(half %x) {
  %y = extractvalue { half, half } { half 0xH3C00, half 0xH4200 }, 1
  %r = fmul half %x, %y
  ret half %r
}

define { half, half } @select_pair(i1 %c, { half, half } %a, { half, half } %b) {
  %r = select i1 %c, { half, half } %a, { half, half } %b
  ret { half, half } %r
}

define [3 x half] @array_element([3 x half] %a, half %x) {
  %r = insertvalue [3 x half] %a, half %x, 2
  ret [3 x half] %r
}
