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
