; Functions that every back end compiles rightly, with every kind of parameter, result and memory.
target datalayout = "E-p:16:16-i32:8-i64:8"
target triple = "spir64-unknown-unknown"

%pair = type { i8, i64, half }

@table = internal constant [4 x half] [half 1.0, half 2.0, half 0.5, half -3.0]
@counter = internal global i32 7
@total = global half 0.0
@outside = external constant float

define half @main(half %a, half %b) #0 {
  %r = fmul half %a, %b
  ret half %r
}

define <3 x half> @lanes(<3 x half> %a, <3 x i1> %keep, <3 x i12> %n) {
  %h = sitofp <3 x i12> %n to <3 x half>
  %sum = fadd <3 x half> %a, %h
  %r = select <3 x i1> %keep, <3 x half> %sum, <3 x half> %h
  ret <3 x half> %r
}

define { i1, [2 x double] } @members({ half, i65 } %a) {
  %h = extractvalue { half, i65 } %a, 0
  %n = extractvalue { half, i65 } %a, 1
  %wide = fpext half %h to double
  %negative = icmp slt i65 %n, 0
  %s = insertvalue { i1, [2 x double] } zeroinitializer, i1 %negative, 0
  %r = insertvalue { i1, [2 x double] } %s, double %wide, 1, 1
  ret { i1, [2 x double] } %r
}

define signext i8 @extended(i8 signext %a, i16 zeroext %b) {
  %x = sext i8 %a to i32
  %y = zext i16 %b to i32
  %q = sdiv i32 %y, %x
  %r = trunc i32 %q to i8
  ret i8 %r
}

define spir_kernel void @scale(ptr %to, ptr %from, half %by, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %p = getelementptr half, ptr %from, i32 %i
  %q = getelementptr half, ptr %to, i32 %i
  %x = load half, ptr %p
  %y = fmul half %x, %by
  store half %y, ptr %q
  %next = add i32 %i, 1
  br label %test
done:
  ret void
}

define void @field(ptr %p, ptr align 32 %q) {
  %at = getelementptr %pair, ptr %p, i32 1, i32 2
  %x = load half, ptr %at
  %all = load <8 x float>, ptr %q, align 32
  %wide = fpext half %x to float
  %new = insertelement <8 x float> %all, float %wide, i32 5
  store <8 x float> %new, ptr %q, align 32
  ret void
}

define i1 @same(ptr %p, ptr %q) {
  %equal = icmp eq ptr %p, %q
  %none = icmp eq ptr %p, null
  %r = xor i1 %equal, %none
  ret i1 %r
}

define i32 @variables(i2 %n) {
  %i = zext i2 %n to i32
  %at = getelementptr [4 x half], ptr @table, i32 0, i32 %i
  %x = load half, ptr %at
  %factor = load float, ptr @outside
  %narrow = fptrunc float %factor to half
  %y = call spir_func half @fmodf(half %x, half %narrow)
  store half %y, ptr @total
  %count = load i32, ptr @counter
  %more = add i32 %count, 1
  store i32 %more, ptr @counter
  ret i32 %more
}

define internal spir_func half @fmodf(half %a, half %b) {
  %r = frem half %a, %b
  ret half %r
}

define float @library(float %a, float %b, float %c) {
  %r = call float @fmaf(float %a, float %b, float %c)
  ret float %r
}

define i16 @endless(i16 %a) {
entry:
  br label %loop
loop:
  %x = phi i16 [ %a, %entry ], [ %y, %loop ]
  %y = add i16 %x, 256
  %done = icmp ult i16 %y, 128
  br i1 %done, label %exit, label %loop
exit:
  ret i16 %x
}

declare float @fmaf(float, float, float)

attributes #0 = { "target-cpu"="sapphirerapids" "target-features"="+avx512fp16" }
