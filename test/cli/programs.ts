export const subtract = `define half @f(half %a, half %b) {
  %r = fsub half %a, %b
  ret half %r
}
`;

export const fma = `define half @fused(half %a, half %b, half %c) {
  %r = call half @llvm.fma.f16(half %a, half %b, half %c)
  ret half %r
}
declare half @llvm.fma.f16(half, half, half)
`;

/** The exact result lies just above the midpoint of 0x3000 and 0x3001, and the float result lies on it. */
export const fmaInput = ['0x520b', '0x00e9', '0x2ff6'];

export const shapes = `define <2 x half> @vector(<2 x half> %v, i8 %n) {
  %r = fneg <2 x half> %v
  ret <2 x half> %r
}
define { half, [2 x i8] } @record({ half, [2 x i8] } %s) {
  ret { half, [2 x i8] } %s
}
define void @twice(ptr %p, ptr %q) {
  %x = load half, ptr %p
  %y = fadd half %x, %x
  store half %y, ptr %q
  ret void
}
define void @widen(ptr %p) {
  %x = load half, ptr %p
  %field = getelementptr { half, float }, ptr %p, i64 0, i32 1
  %y = fpext half %x to float
  store float %y, ptr %field
  ret void
}
define i8 @divide(i8 %a, i8 %b) {
  %r = sdiv i8 %a, %b
  ret i8 %r
}
define half @spin() {
  br label %loop
loop:
  br label %loop
}
define ppc_fp128 @wide(ppc_fp128 %x) {
  ret ppc_fp128 %x
}
`;
