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
target datalayout = "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"
target triple = "wasm32-unknown-unknown"

define half @f(i1 %a, half %b, half %c) {
entry:
  %v1 = select i1 %a, half %b, half %c
  %v2 = freeze half %v1
  ret half %v2
}
END

[ -n "$LLC" ] || LLC=$(first llc-22 llc)
need LLC "$LLC"
echo "$LLC: $("$LLC" --version 2>&1 | grep -m 1 'LLVM version')"
llc_on() { file=$1; shift; $limit "$LLC" -mtriple=wasm32-unknown-unknown "$@" -o - <"$file"; }
compile() { llc_on "$@" $LLC_FLAGS; }

cat <<'END'
input     %a = 0x1 (1), %b = 0x7d00 (nan), %c = 0x0000 (0)
END

# It tries some exact conversions and shows a 1. Then it calls the function on the input, and shows each result.
cat >"$work/driver.ll" <<'END'
define void @repro_main() {
  %r0 = load volatile float, ptr @repro_input0
  %r1 = fptrunc float %r0 to half
  %r2 = bitcast half %r1 to i16
  %r3 = zext i16 %r2 to i64
  call void @repro_show(i64 %r3)
  %r5 = load volatile half, ptr @repro_input5
  %r6 = fpext half %r5 to float
  %r7 = bitcast float %r6 to i32
  %r8 = zext i32 %r7 to i64
  call void @repro_show(i64 %r8)
  call void @repro_show(i64 1)
  %r11 = load volatile i1, ptr @repro_input11
  %r12 = load volatile half, ptr @repro_input12
  %r13 = load volatile half, ptr @repro_input13
  %r14 = call half @f(i1 %r11, half %r12, half %r13)
  %r15 = bitcast half %r14 to i16
  %r16 = zext i16 %r15 to i64
  call void @repro_show(i64 %r16)
  ret void
}

@repro_input0 = global float 1.5
declare void @repro_show(i64)
@repro_input5 = global half 1.5
@repro_input11 = global i1 true
@repro_input12 = global half 0xH7D00
@repro_input13 = global half 0xH0000
declare half @f(i1, half, half)
END

# place ; hex digits ; the values that LLVM's rules allow ; which others are certainly wrong ; the usual value
cat >"$work/allowed" <<'END'
result ; 4 ; 0x7d00 ; any ; 0x7d00 (nan)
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

cat >"$work/main.cjs" <<'END'
const code = new WebAssembly.Module(require('fs').readFileSync(process.argv[2]));
const repro_show = (bits) => require('fs').writeSync(1, `${bits}\n`);
new WebAssembly.Instance(code, { env: { repro_show } }).exports.repro_main();
END

[ -n "$CLANG" ] || CLANG=$(first clang-22 clang)
need CLANG "$CLANG"

[ -n "$NODE" ] || NODE=node
need NODE "$NODE"
run() { timeout 20 "$NODE" "$work/main.cjs" "$work/program"; }
processors=any

compile "$work/before.ll" -filetype=obj >"$work/before.o" || cannot_tell "the compiler failed"
version=$("$LLC" --version | sed -n 's/.*LLVM version \([0-9]*\).*/\1/p' | grep . || echo 999)
typed=
[ $version -ge 15 ] || typed='s/load volatile \(.*\), ptr @/load volatile \1, \1* @/'
sed "$typed" "$work/driver.ll" >"$work/typed.ll"
llc_on "$work/typed.ll" -filetype=obj >"$work/driver.o" || cannot_tell "the compiler failed on the driver"

# Versions of llc pass half and bfloat to the library in different registers.
conventions='NONE,NONE HALF,BFLOAT HALF,NONE NONE,BFLOAT'

for convention in $conventions; do
  "$CLANG" --target=wasm32-wasi -w -O0 -fno-builtin -ffp-contract=off \
    "-D${convention%,*}_IN_FLOAT_REGISTER" "-D${convention#*,}_IN_FLOAT_REGISTER" \
    "$work"/*.c "$work"/*.o -nostartfiles -Wl,--no-entry,--import-undefined,--export=repro_main -Wl,--wrap=fma,--wrap=__aeabi_dadd,--wrap=__aeabi_dsub -lm -o "$work/program" ||
    cannot_tell "the code cannot be linked"
  for processor in $processors; do
    (run "$processor") >"$work/shown" 2>"$work/log"
    status=$?
    [ "$(head -n 3 "$work/shown" | tr '\n' ' ')" = '15872 1069547520 1 ' ] || continue
    [ $status -eq 132 ] && cannot_tell "this processor lacks an instruction"
    [ $status -eq 0 ] || cannot_tell "there is no result: the code ends with status $status"
    tail -n +4 "$work/shown" >"$work/values"
    judge
  done
done
cannot_tell "the driver does not run as it should. $(head -n 1 "$work/log")"
