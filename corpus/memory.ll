; Loads and stores. Opaque pointers need LLVM 15.

@table = internal constant [4 x half] [half 0xH3C00, half 0xH8000, half 0xH0001, half 0xH7BFF]

; A copy keeps the bits of a NaN.
define void @copy_half(ptr %to, ptr %from) {
  %x = load half, ptr %from
  store half %x, ptr %to
  ret void
}

define void @accumulate(ptr %p, half %x) {
  %old = load half, ptr %p
  %new = fadd half %old, %x
  store half %new, ptr %p
  ret void
}

define float @store_rounds(ptr %p, float %x) {
  %narrow = fptrunc float %x to half
  store half %narrow, ptr %p
  %back = load half, ptr %p
  %r = fpext half %back to float
  ret float %r
}

define i16 @pun_through_stack(half %x) {
  %slot = alloca half
  store half %x, ptr %slot
  %r = load i16, ptr %slot
  ret i16 %r
}

define i8 @high_byte(half %x) {
  %slot = alloca half
  store half %x, ptr %slot
  %at = getelementptr i8, ptr %slot, i64 1
  %r = load i8, ptr %at
  ret i8 %r
}

define half @lane_through_stack(<2 x half> %x) {
  %slot = alloca <2 x half>
  store <2 x half> %x, ptr %slot
  %at = getelementptr half, ptr %slot, i64 1
  %r = load half, ptr %at
  ret half %r
}

define void @neighbouring_stores(ptr %p, half %x, half %y) {
  store half %x, ptr %p
  %next = getelementptr half, ptr %p, i64 1
  store half %y, ptr %next
  ret void
}

; Not a memset of zeros.
define void @store_negative_zero(ptr %p) {
  store half 0xH8000, ptr %p
  %next = getelementptr half, ptr %p, i64 1
  store half 0xH8000, ptr %next
  ret void
}

; The pointers may be the same.
define half @store_between_loads(ptr %p, ptr %q, half %x) {
  %old = load half, ptr %p
  store half %x, ptr %q
  %new = load half, ptr %p
  %r = fsub half %new, %old
  ret half %r
}

define half @struct_field_in_memory(ptr %p) {
  %at = getelementptr { i8, half, float, half }, ptr %p, i64 0, i32 3
  %x = load half, ptr %at
  %r = fadd half %x, %x
  ret half %r
}

define half @table_lookup(i64 %n, half %x) {
  %index = and i64 %n, 3
  %at = getelementptr [4 x half], ptr @table, i64 0, i64 %index
  %y = load half, ptr %at
  %r = fmul half %x, %y
  ret half %r
}

; The order of the sum is fixed.
define half @dot_product(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi half [ 0xH0000, %entry ], [ %r, %loop ]
  %ai = getelementptr half, ptr %a, i64 %i
  %bi = getelementptr half, ptr %b, i64 %i
  %x = load half, ptr %ai
  %y = load half, ptr %bi
  %p = fmul half %x, %y
  %r = fadd half %sum, %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret half %r
}
