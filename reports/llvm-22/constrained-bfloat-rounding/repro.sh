#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.
# It compiles the program, links it with clang, and runs it on one input.
# Tools are taken from the PATH. To try another: LLC=build/bin/llc LLC_FLAGS=-O1 sh repro.sh

cannot_tell() { echo "cannot tell: $*"; exit 2; }
wrong() { echo "the bug is there: $*"; exit 1; }
right() { echo "the bug is not there: $*"; exit 0; }
# Prints the first of these programs that is on the PATH, or else the last.
first() { for name; do command -v "$name" >/dev/null && break; done; echo "$name"; }
need() { command -v "$2" >/dev/null || cannot_tell "$2 is not on the PATH; name it with $1=..."; }
exec </dev/null
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
export LC_ALL=C LLVM_DISABLE_SYMBOLIZATION=1
limit=

cat >"$work/before.ll" <<'END'
define bfloat @f(bfloat %a, bfloat %b) #0 {
entry:
  %v1 = call bfloat @llvm.experimental.constrained.fmul.bf16(bfloat %a, bfloat %b, metadata !"round.dynamic", metadata !"fpexcept.ignore") #0
  ret bfloat %v1
}

declare bfloat @llvm.experimental.constrained.fmul.bf16(bfloat, bfloat, metadata, metadata)

attributes #0 = { strictfp }
END

[ -n "$LLC" ] || LLC=$(first llc-22 llc)
need LLC "$LLC"
echo "$LLC: $("$LLC" --version 2>&1 | grep -m 1 'LLVM version')"
llc_on() { file=$1; shift; $limit "$LLC" -mtriple=aarch64-linux-gnu "$@" -o - <"$file"; }
compile() { llc_on "$@" $LLC_FLAGS; }

cat <<'END'
input     %a = 0x8c80 (-1.972152e-31), %b = 0x0c00 (9.860761e-32), rounding mode = round.downward
END

# It tries some exact conversions and shows a 1. Then it calls the function on the input, and shows each result.
cat >"$work/driver.ll" <<'END'
define void @repro_main() {
  %r0 = load volatile float, ptr @repro_input0
  %r1 = fptrunc float %r0 to bfloat
  %r2 = bitcast bfloat %r1 to i16
  %r3 = zext i16 %r2 to i64
  call void @repro_show(i64 %r3)
  %r5 = load volatile bfloat, ptr @repro_input5
  %r6 = fpext bfloat %r5 to float
  %r7 = bitcast float %r6 to i32
  %r8 = zext i32 %r7 to i64
  call void @repro_show(i64 %r8)
  call void @repro_show(i64 1)
  %r11 = load volatile bfloat, ptr @repro_input11
  %r12 = load volatile bfloat, ptr @repro_input12
  call void @halfcheck_enter(i32 3, i32 0)
  %r14 = call bfloat @f(bfloat %r11, bfloat %r12)
  %r15 = call i32 @halfcheck_leave()
  %r16 = bitcast bfloat %r14 to i16
  %r17 = zext i16 %r16 to i64
  call void @repro_show(i64 %r17)
  ret void
}

@repro_input0 = global float 1.5
declare void @repro_show(i64)
@repro_input5 = global bfloat 1.5
@repro_input11 = global bfloat 0xR8C80
@repro_input12 = global bfloat 0xR0C00
declare bfloat @f(bfloat, bfloat)

declare void @halfcheck_enter(i32, i32)
declare i32 @halfcheck_leave()
declare i32 @halfcheck_get_rounding()
declare void @halfcheck_set_rounding(i32)
END

# place ; hex digits ; the values that LLVM's rules allow ; which others are certainly wrong ; the usual value
cat >"$work/allowed" <<'END'
result ; 4 ; 0x8001 ; any ; 0x8001 (-9.18355e-41)
END

# Holds the numbers in $work/values against $work/allowed, and exits.
judge() {
  while read -r value; do
    case $value in
      poison | undef) echo "$value" ;;
      *) printf '%016x\n' "$value" ;;
    esac
  done <"$work/values" >"$work/bits"
  [ "$(wc -l <"$work/bits")" -eq "$(wc -l <"$work/allowed")" ] || cannot_tell "some results are missing"
  awk -F ' ; ' -v bits="$work/bits" '
    function among(list,    n, ranges, ends) {
      for (n = split(list, ranges, " "); n > 0; n--) {
        if (split(ranges[n], ends, "-") == 1) ends[2] = ends[1]
        if (ranges[n] == "any" || (("x" ends[1]) <= ("x" seen) && ("x" seen) <= ("x" ends[2]))) return 1
      }
    }
    {
      getline seen <bits
      if (seen !~ /poison|undef/) seen = "0x" substr(seen, 17 - $2)
      mark = among($3) ? "" : among($4) ? "  <- wrong" : "  <- may be allowed"
      print $1 ": expected " $5 ", actual " seen mark
      if (mark ~ /wrong/) status = 11; else if (mark && !status) status = 12
    }
    END { exit status ? status : 10 }' "$work/allowed"
  case $? in
    10) right "the result is allowed" ;;
    11) wrong "the result is not allowed" ;;
    *) cannot_tell "the result is neither the wrong one nor one that is known to be allowed" ;;
  esac
}

# What llc's code may call, since not every C library has these, or has them right.
cat >"$work/conversions.c" <<'END'
/* The conversions that llc calls for half and bfloat. They round in the processor's mode and quiet a NaN, as hardware does.
   HALF_IN_FLOAT_REGISTER and BFLOAT_IN_FLOAT_REGISTER say how llc passes these types; else it is as integers. */
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;

enum { HALF_FRACTION = 10, BFLOAT_FRACTION = 7 };

static u32 bits_of(float value) { return (union { float value; u32 bits; }){value}.bits; }
static float float_of(u32 bits) { return (union { u32 bits; float value; }){bits}.value; }

/* The rounding mode shows in sums that are not exact. Without SSE, llc sets only that of the x87. */
#ifdef __i386__
static volatile long double tiny = 0x1p-100;
#else
static volatile float tiny = 0x1p-100f;
#endif
static int rounds_to_nearest(void) { return 1 + tiny == 1 - tiny; }
static int rounds_away(int is_negative) { return is_negative ? -1 - tiny < -1 : 1 + tiny > 1; }

/* A wider number, rounded to the 16-bit format with `fraction` bits of fraction. */
static u32 narrow(u64 bits, int wide_fraction, int wide_exponent, int fraction) {
  const int wide_bias = (1 << (wide_exponent - 1)) - 1, bias = (1 << (14 - fraction)) - 1;
  const u32 infinity = 0x7fff >> fraction << fraction, sign = (u32)(bits >> (wide_fraction + wide_exponent)) << 15;
  const int field = (bits >> wide_fraction) & (2 * wide_bias + 1);
  u64 significand = bits & (((u64)1 << wide_fraction) - 1);
  int dropped = wide_fraction - fraction;
  if (field > 2 * wide_bias) return sign | infinity | (significand ? 1 << (fraction - 1) | significand >> dropped : 0);
  if (field > 0) significand += (u64)1 << wide_fraction;
  int above_least = (field > 0 ? field : 1) - wide_bias + bias - 1;
  if (above_least < 0) {
    dropped -= above_least;
    above_least = 0;
  }
  if (dropped > wide_fraction + 2) dropped = wide_fraction + 2;
  const int is_nearest = rounds_to_nearest(), is_away = !is_nearest && rounds_away(sign != 0);
  const u64 unit = (u64)1 << dropped;
  const u64 rounded = (significand + (is_nearest ? unit / 2 - 1 + (significand >> dropped & 1) : is_away ? unit - 1 : 0)) >> dropped;
  /* The leading bit, and any carry out of it, add to the exponent. */
  const u64 magnitude = ((u64)above_least << fraction) + rounded;
  return sign | (magnitude < infinity ? magnitude : is_nearest || is_away ? infinity : infinity - 1);
}

static u32 from_float(float value, int fraction) { return narrow(bits_of(value), 23, 8, fraction); }
static u32 from_double(double value, int fraction) {
  return narrow((union { double value; u64 bits; }){value}.bits, 52, 11, fraction);
}

static float widen(u32 half) {
  const u32 sign = (half & 0x8000) << 16, magnitude = half & 0x7fff;
  if (magnitude < 0x0400) return float_of(sign | bits_of((float)(int)magnitude * 0x1p-24f));
  if (magnitude < 0x7c00) return float_of(sign | ((magnitude << 13) + ((127 - 15) << 23)));
  return float_of(sign | 0x7f800000 | magnitude << 13 | (magnitude > 0x7c00 ? 0x00400000 : 0));
}

/* In a float register the 16 bits are the low ones, and RISC-V wants ones above them. s390x has them at the top. */
#ifdef __i386__
/* Arguments are on the stack either way, and a result is in xmm0 or eax. The other is spoilt, so that the smoke test
   cannot pass by what was left there. */
typedef u32 in_register;
#define RETURNED(xmm0, eax) ({ const u32 both = eax; __asm__ volatile("movd %0, %%xmm0" : : "r"(xmm0) : "xmm0"); both; })
#define IN_FLOAT_REGISTER(bits) RETURNED((u32)(bits), 0xdead)
#define IN_INTEGER_REGISTER(bits) RETURNED(0xdead, (bits))
#define REGISTER_BITS(value) (value)
#elif defined(__s390x__)
typedef float in_register;
#define IN_FLOAT_REGISTER(bits) float_of((bits) << 16)
#define REGISTER_BITS(value) (bits_of(value) >> 16)
#else
typedef float in_register;
#define IN_FLOAT_REGISTER(bits) float_of(0xffff0000 | (bits))
#define REGISTER_BITS(value) bits_of(value)
#endif
#ifndef IN_INTEGER_REGISTER
#define IN_INTEGER_REGISTER(bits) (bits)
#endif

#ifdef HALF_IN_FLOAT_REGISTER
typedef in_register half;
#define HALF(bits) IN_FLOAT_REGISTER(bits)
#define HALF_BITS(value) REGISTER_BITS(value)
#else
typedef u32 half;
#define HALF(bits) IN_INTEGER_REGISTER(bits)
#define HALF_BITS(value) (value)
#endif

#ifdef BFLOAT_IN_FLOAT_REGISTER
typedef in_register bfloat;
#define BFLOAT(bits) IN_FLOAT_REGISTER(bits)
#define BFLOAT_BITS(value) REGISTER_BITS(value)
#else
typedef u32 bfloat;
#define BFLOAT(bits) IN_INTEGER_REGISTER(bits)
#define BFLOAT_BITS(value) (value)
#endif

/* The caller may look for the result in the wrong kind of register, and must not find it there by luck. So a helper
   fills that one with rubbish, and then loads its result. */
#if defined __i386__ || defined __wasm__
/* The one has done so above, and the other has no registers. */
#define RETURN_ONLY(T, value) return (value)
#else
__attribute__((weak)) u32 halfcheck_other_integer(void) { return 0x55555555; }
__attribute__((weak)) float halfcheck_other_float(void) { return 0x1.aaaaaap+0f; }
#define RETURN_ONLY(T, value)                                                      \
  volatile T result = (value);                                                     \
  _Generic((T)0, u32: halfcheck_other_float, default: halfcheck_other_integer)();  \
  return result
#endif

float __extendhfsf2(half value) { RETURN_ONLY(float, widen(HALF_BITS(value))); }
double __extendhfdf2(half value) { RETURN_ONLY(double, widen(HALF_BITS(value))); }
half __truncsfhf2(float value) { RETURN_ONLY(half, HALF(from_float(value, HALF_FRACTION))); }
half __truncdfhf2(double value) { RETURN_ONLY(half, HALF(from_double(value, HALF_FRACTION))); }
float __extendbfsf2(bfloat value) { RETURN_ONLY(float, float_of((u32)BFLOAT_BITS(value) << 16)); }
bfloat __truncsfbf2(float value) { RETURN_ONLY(bfloat, BFLOAT(from_float(value, BFLOAT_FRACTION))); }
bfloat __truncdfbf2(double value) { RETURN_ONLY(bfloat, BFLOAT(from_double(value, BFLOAT_FRACTION))); }

/* On Arm these take floats in integer registers even where all other functions do not. */
#ifdef __arm__
#define BASE_CONVENTION __attribute__((pcs("aapcs")))
BASE_CONVENTION u32 __aeabi_h2f(u32 bits) { RETURN_ONLY(u32, bits_of(widen(bits))); }
BASE_CONVENTION u32 __aeabi_f2h(float value) { RETURN_ONLY(u32, from_float(value, HALF_FRACTION)); }
BASE_CONVENTION u32 __aeabi_d2h(double value) { RETURN_ONLY(u32, from_double(value, HALF_FRACTION)); }
u32 __gnu_h2f_ieee(u32 bits) { return __aeabi_h2f(bits); }
#else
#define BASE_CONVENTION
float __gnu_h2f_ieee(u32 bits) { RETURN_ONLY(float, widen(bits)); }
#endif
BASE_CONVENTION u32 __gnu_f2h_ieee(float value) { RETURN_ONLY(u32, IN_INTEGER_REGISTER(from_float(value, HALF_FRACTION))); }

/* A script that repeats a finding leaves it out where the program has no use for it. */
#if __has_include("wide.h")
#include "wide.h"
#endif
END
cat >"$work/math.c" <<'END'
/* The exact math functions that some C libraries lack or get wrong, so that neither is held against llc.
   Compile with -fno-builtin and -ffp-contract=off, and link with --wrap for each __wrap_ function below. */
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;

#define DEFINE(T, U, suffix, first_without_fraction)                                                   \
  static U bits_of##suffix(T value) { return (union { T value; U bits; }){value}.bits; }               \
  static T value_of##suffix(U bits) { return (union { U bits; T value; }){bits}.value; }               \
  /* By their bits, which also order the two zeros, and subnormals that the processor flushes. */      \
  static int is_less##suffix(T a, T b) {                                                               \
    const U x = bits_of##suffix(a), y = bits_of##suffix(b);                                            \
    return (x | y) >> (8 * sizeof x - 1) ? x > y : x < y;                                              \
  }                                                                                                    \
  T fminimum##suffix(T a, T b) { return a != a || b != b ? a + b : is_less##suffix(a, b) ? a : b; }    \
  T fmaximum##suffix(T a, T b) { return a != a || b != b ? a + b : is_less##suffix(a, b) ? b : a; }    \
  T fminimum_num##suffix(T a, T b) { return fminimum##suffix(a == a ? a : b, b == b ? b : a); }        \
  T fmaximum_num##suffix(T a, T b) { return fmaximum##suffix(a == a ? a : b, b == b ? b : a); }        \
  T fmin##suffix(T a, T b) { return fminimum_num##suffix(a, b); }                                      \
  T fmax##suffix(T a, T b) { return fmaximum_num##suffix(a, b); }                                      \
  T roundeven##suffix(T value) {                                                                       \
    const T size = __builtin_fabs##suffix(value), large = first_without_fraction;                      \
    if (!(size < large)) return value + 0;                                                             \
    /* The sum is rounded in the processor's mode, and its last bit is that of the whole number. */    \
    const T sum = size + large, whole = sum - large, below = whole > size ? whole - 1 : whole;         \
    const int is_odd = (bits_of##suffix(sum) ^ (whole > size)) & 1;                                    \
    const int is_up = size - below > (T)0.5 || (size - below == (T)0.5 && is_odd);                     \
    return __builtin_copysign##suffix(is_up ? below + 1 : below, value);                               \
  }

DEFINE(float, u32, f, 0x1p23f)
DEFINE(double, u64, , 0x1p52)
#ifdef __mips64
/* Its C library takes every other target's quiet NaN for a signalling one. */
DEFINE(long double, unsigned __int128, l, 0x1p112L)
#endif

/* The product is exact in a double. The sum is rounded to odd, which a second rounding cannot spoil. Nor can
   rounding twice in one direction. */
float fmaf(float a, float b, float c) {
  static volatile float tiny = 0x1p-100f;
  const double product = (double)a * b, sum = product + c;
  if (1 + tiny != 1 - tiny) return sum;
  const double from_c = sum - product, error = (product - (sum - from_c)) + (c - from_c);
  const u64 bits = bits_of(sum);
  if (!(error < 0 || error > 0) || bits % 2 == 1) return sum;
  return value_of((error < 0) == (sum < 0) ? bits + 1 : bits - 1);
}

double __real_fma(double a, double b, double c);

/* musl adds a zero to the rounded product, which loses the sign of a product that underflows. */
double __wrap_fma(double a, double b, double c) { return c == 0 && a != 0 && b != 0 ? a * b : __real_fma(a, b, c); }

#if defined __arm__ && defined __SOFTFP__
/* libgcc loses the last bit of a difference that falls below a power of two. The C library's fma works on integers. */
double __wrap___aeabi_dadd(double a, double b) { return __real_fma(a, 1, b); }
double __wrap___aeabi_dsub(double a, double b) { return __real_fma(b, -1, a); }
#endif
END
cat >"$work/environment.c" <<'END'
/* Sets the processor's rounding mode, and whether it flushes subnormals, around a call of the compiled code.
   Rounding modes are numbered as by llvm.get.rounding. Where there is no such register, nothing is set. */
typedef __UINTPTR_TYPE__ word;

enum { TOWARD_ZERO, TO_NEAREST, UPWARD, DOWNWARD };

/* Each processor gives READ and WRITE for its control register, the place of the two bits that hold the mode, the modes
   in the order of those bits, and the bits that flush both operands and results. */
#if defined(__x86_64__) || defined(__i386__)
#define READ(into) __asm__ volatile("stmxcsr %0" : "=m"(into))
#define WRITE(from) __asm__ volatile("ldmxcsr %0" : : "m"(from))
enum { SHIFT = 13, FLUSH = 1 << 15 | 1 << 6 };
static const int modes[] = {TO_NEAREST, DOWNWARD, UPWARD, TOWARD_ZERO};
#elif defined(__aarch64__)
#define READ(into) __asm__ volatile("mrs %0, fpcr" : "=r"(into))
#define WRITE(from) __asm__ volatile("msr fpcr, %0" : : "r"(from))
enum { SHIFT = 22, FLUSH = 1 << 24 | 1 << 19 };
static const int modes[] = {TO_NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO};
#elif defined(__arm__) && defined(__ARM_FP)
#define READ(into) __asm__ volatile("vmrs %0, fpscr" : "=r"(into))
#define WRITE(from) __asm__ volatile("vmsr fpscr, %0" : : "r"(from))
enum { SHIFT = 22, FLUSH = 1 << 24 | 1 << 19 };
static const int modes[] = {TO_NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO};
#elif defined(__riscv_flen)
#define READ(into) __asm__ volatile("frrm %0" : "=r"(into))
#define WRITE(from) __asm__ volatile("fsrm %0" : : "r"(from))
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, DOWNWARD, UPWARD};
#elif defined(__powerpc64__)
#define READ(into) __asm__ volatile("mffs 0\n\tmffprd %0, 0" : "=r"(into) : : "f0")
#define WRITE(from) __asm__ volatile("mtfprd 0, %0\n\tmtfsf 255, 0" : : "r"(from) : "f0")
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD};
#elif defined(__s390x__)
#define READ(into) __asm__ volatile("efpc %0" : "+d"(into))
#define WRITE(from) __asm__ volatile("sfpc %0" : : "d"(from))
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD};
#elif defined(__mips_hard_float)
#define READ(into) __asm__ volatile("cfc1 %0, $31" : "=r"(into))
#define WRITE(from) __asm__ volatile("ctc1 %0, $31" : : "r"(from))
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD};
#elif defined(__loongarch_hard_float)
#define READ(into) __asm__ volatile("movfcsr2gr %0, $fcsr0" : "=r"(into))
#define WRITE(from) __asm__ volatile("movgr2fcsr $fcsr0, %0" : : "r"(from))
enum { SHIFT = 8, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD};
#else
#define READ(into)
#define WRITE(from)
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TO_NEAREST, TO_NEAREST, TO_NEAREST};
#endif

static word control(void) {
  word bits = 0;
  READ(bits);
  return bits;
}

static void change(word mask, word wanted) {
  const word bits = (control() & ~mask) | wanted;
  WRITE(bits);
}

#if defined(__x86_64__) || defined(__i386__)
static unsigned short x87_control(void) {
  unsigned short bits;
  __asm__ volatile("fnstcw %0" : "=m"(bits));
  return bits;
}
#endif

int halfcheck_get_rounding(void) {
#ifdef __i386__
  /* Code without SSE sets only this one. */
  return modes[x87_control() >> 10 & 3];
#else
  return modes[control() >> SHIFT & 3];
#endif
}

void halfcheck_set_rounding(int mode) {
  word field = 3;
  while (field > 0 && modes[field] != mode) field--;
  change((word)3 << SHIFT, field << SHIFT);
#if defined(__x86_64__) || defined(__i386__)
  const unsigned short bits = (x87_control() & ~(3 << 10)) | field << 10;
  __asm__ volatile("fldcw %0" : : "m"(bits));
#endif
}

void halfcheck_enter(int mode, int flushes) {
  halfcheck_set_rounding(mode);
  change(FLUSH, flushes ? FLUSH : 0);
}

/* Restores the defaults, and gives the rounding mode that the code left behind. */
int halfcheck_leave(void) {
  const int mode = halfcheck_get_rounding();
  halfcheck_enter(TO_NEAREST, 0);
  return mode;
}
END

cat >"$work/main.c" <<'END'
int printf(const char *, ...), fflush(void *);
void repro_main(void);
void repro_show(long long bits) { printf("%lld\n", bits); fflush(0); }
int main(void) { repro_main(); return 0; }
END

[ -n "$CLANG" ] || CLANG=$(first clang-22 clang)
need CLANG "$CLANG"

if [ -z "$QEMU" ] && [ "$(uname -sm)" = "Linux aarch64" ]; then
  run() { timeout 20 "$work/program"; }
  processors=own
else
  [ -n "$QEMU" ] || QEMU=$(first qemu-aarch64-static qemu-aarch64)
  need QEMU "$QEMU"
  run() { timeout 20 "$QEMU" -cpu "$1" "$work/program"; }
  processors='max,sve-default-vector-length=16 max'
fi

compile "$work/before.ll" -filetype=obj >"$work/before.o" || cannot_tell "the compiler failed"
version=$("$LLC" --version | sed -n 's/.*LLVM version \([0-9]*\).*/\1/p' | grep . || echo 999)
typed=
[ $version -ge 15 ] || typed='s/load volatile \(.*\), ptr @/load volatile \1, \1* @/'
sed "$typed" "$work/driver.ll" >"$work/typed.ll"
llc_on "$work/typed.ll" -filetype=obj >"$work/driver.o" || cannot_tell "the compiler failed on the driver"

# Versions of llc pass half and bfloat to the library in different registers.
conventions='HALF,BFLOAT NONE,NONE HALF,NONE NONE,BFLOAT'
[ $version -ge 0 ] || conventions='NONE,NONE HALF,BFLOAT HALF,NONE NONE,BFLOAT'

for convention in $conventions; do
  "$CLANG" --target=aarch64-linux-gnu -w -O0 -fno-builtin -ffp-contract=off \
    "-D${convention%,*}_IN_FLOAT_REGISTER" "-D${convention#*,}_IN_FLOAT_REGISTER" \
    "$work"/*.c "$work"/*.o -fuse-ld=lld -static -Wl,--wrap=fma,--wrap=__aeabi_dadd,--wrap=__aeabi_dsub -lm -o "$work/program" ||
    cannot_tell "the code cannot be linked"
  for processor in $processors; do
    (run "$processor") >"$work/shown" 2>"$work/log"
    status=$?
    [ "$(head -n 3 "$work/shown" | tr '\n' ' ')" = '16320 1069547520 1 ' ] || continue
    [ $status -eq 132 ] && cannot_tell "this processor lacks an instruction"
    [ $status -eq 0 ] || cannot_tell "there is no result: the code ends with status $status"
    tail -n +4 "$work/shown" >"$work/values"
    judge
  done
done
cannot_tell "the driver does not run as it should. $(head -n 1 "$work/log")"
