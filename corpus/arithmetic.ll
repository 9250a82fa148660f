; Each operation on half, alone.

define half @fadd(half %x, half %y) {
  %r = fadd half %x, %y
  ret half %r
}

define half @fsub(half %x, half %y) {
  %r = fsub half %x, %y
  ret half %r
}

define half @fmul(half %x, half %y) {
  %r = fmul half %x, %y
  ret half %r
}

define half @fdiv(half %x, half %y) {
  %r = fdiv half %x, %y
  ret half %r
}

define half @frem(half %x, half %y) {
  %r = frem half %x, %y
  ret half %r
}

define half @fneg(half %x) {
  %r = fneg half %x
  ret half %r
}

define half @sqrt(half %x) {
  %r = call half @llvm.sqrt.f16(half %x)
  ret half %r
}

define half @fabs(half %x) {
  %r = call half @llvm.fabs.f16(half %x)
  ret half %r
}

define half @floor(half %x) {
  %r = call half @llvm.floor.f16(half %x)
  ret half %r
}

define half @ceil(half %x) {
  %r = call half @llvm.ceil.f16(half %x)
  ret half %r
}

define half @trunc(half %x) {
  %r = call half @llvm.trunc.f16(half %x)
  ret half %r
}

define half @round(half %x) {
  %r = call half @llvm.round.f16(half %x)
  ret half %r
}

define half @roundeven(half %x) {
  %r = call half @llvm.roundeven.f16(half %x)
  ret half %r
}

define half @rint(half %x) {
  %r = call half @llvm.rint.f16(half %x)
  ret half %r
}

define half @nearbyint(half %x) {
  %r = call half @llvm.nearbyint.f16(half %x)
  ret half %r
}

define half @canonicalize(half %x) {
  %r = call half @llvm.canonicalize.f16(half %x)
  ret half %r
}

define half @arithmetic_fence(half %x) {
  %r = call half @llvm.arithmetic.fence.f16(half %x)
  ret half %r
}

define half @copysign(half %x, half %y) {
  %r = call half @llvm.copysign.f16(half %x, half %y)
  ret half %r
}

define half @minnum(half %x, half %y) {
  %r = call half @llvm.minnum.f16(half %x, half %y)
  ret half %r
}

define half @maxnum(half %x, half %y) {
  %r = call half @llvm.maxnum.f16(half %x, half %y)
  ret half %r
}

define half @minimum(half %x, half %y) {
  %r = call half @llvm.minimum.f16(half %x, half %y)
  ret half %r
}

define half @maximum(half %x, half %y) {
  %r = call half @llvm.maximum.f16(half %x, half %y)
  ret half %r
}

define half @fma(half %x, half %y, half %z) {
  %r = call half @llvm.fma.f16(half %x, half %y, half %z)
  ret half %r
}

define half @fmuladd(half %x, half %y, half %z) {
  %r = call half @llvm.fmuladd.f16(half %x, half %y, half %z)
  ret half %r
}

; Passing a signalling NaN along must not quiet it.
define half @identity(half %x) {
  ret half %x
}

declare half @llvm.arithmetic.fence.f16(half)
declare half @llvm.canonicalize.f16(half)
declare half @llvm.ceil.f16(half)
declare half @llvm.copysign.f16(half, half)
declare half @llvm.fabs.f16(half)
declare half @llvm.floor.f16(half)
declare half @llvm.fma.f16(half, half, half)
declare half @llvm.fmuladd.f16(half, half, half)
declare half @llvm.maximum.f16(half, half)
declare half @llvm.maxnum.f16(half, half)
declare half @llvm.minimum.f16(half, half)
declare half @llvm.minnum.f16(half, half)
declare half @llvm.nearbyint.f16(half)
declare half @llvm.rint.f16(half)
declare half @llvm.round.f16(half)
declare half @llvm.roundeven.f16(half)
declare half @llvm.sqrt.f16(half)
declare half @llvm.trunc.f16(half)
