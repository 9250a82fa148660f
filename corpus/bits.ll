; Integer operations on a half's bits.

define half @flip_sign(half %x) {
  %bits = bitcast half %x to i16
  %new = xor i16 %bits, -32768
  %r = bitcast i16 %new to half
  ret half %r
}

define half @clear_sign(half %x) {
  %bits = bitcast half %x to i16
  %new = and i16 %bits, 32767
  %r = bitcast i16 %new to half
  ret half %r
}

define half @set_sign(half %x) {
  %bits = bitcast half %x to i16
  %new = or i16 %bits, -32768
  %r = bitcast i16 %new to half
  ret half %r
}

define half @next_value(half %x) {
  %bits = bitcast half %x to i16
  %new = add i16 %bits, 1
  %r = bitcast i16 %new to half
  ret half %r
}

define half @lower_exponent(half %x) {
  %bits = bitcast half %x to i16
  %new = sub i16 %bits, 1024
  %r = bitcast i16 %new to half
  ret half %r
}

define i16 @exponent_field(half %x) {
  %bits = bitcast half %x to i16
  %high = lshr i16 %bits, 10
  %r = and i16 %high, 31
  ret i16 %r
}

define i1 @is_nan_by_bits(half %x) {
  %bits = bitcast half %x to i16
  %size = and i16 %bits, 32767
  %r = icmp ugt i16 %size, 31744
  ret i1 %r
}

define i16 @ordering_key(half %x) {
  %bits = bitcast half %x to i16
  %sign = ashr i16 %bits, 15
  %mask = lshr i16 %sign, 1
  %r = xor i16 %bits, %mask
  ret i16 %r
}

define i32 @pack_pair(half %x, half %y) {
  %bits = bitcast half %x to i16
  %other = bitcast half %y to i16
  %low = zext i16 %bits to i32
  %wide = zext i16 %other to i32
  %high = shl nuw i32 %wide, 16
  %r = or i32 %high, %low
  ret i32 %r
}

define half @unpack_high(i32 %pair) {
  %high = lshr i32 %pair, 16
  %bits = trunc i32 %high to i16
  %r = bitcast i16 %bits to half
  ret half %r
}

define half @swap_bytes(half %x) {
  %bits = bitcast half %x to i16
  %new = call i16 @llvm.bswap.i16(i16 %bits)
  %r = bitcast i16 %new to half
  ret half %r
}

define i16 @subnormal_shift(half %x) {
  %bits = bitcast half %x to i16
  %fraction = and i16 %bits, 1023
  %r = call i16 @llvm.ctlz.i16(i16 %fraction, i1 false)
  ret i16 %r
}

declare i16 @llvm.bswap.i16(i16)
declare i16 @llvm.ctlz.i16(i16, i1)
