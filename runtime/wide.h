/* The part of conversions.c that is for the two formats wider than double. It uses no arithmetic of these, for which a
   target may have no library. */

enum { BIAS = 16383, INFINITE = 0x7fff };

/* What both formats have: a sign above 15 bits of exponent, and the top of a fraction. */
typedef struct { u32 top; u64 fraction; } wide;

/* The value rounded to odd, which a second rounding cannot spoil. Far outside a float's range, only the side counts. */
static inline double to_odd(wide value, int has_more_bits) {
  const int field = value.top & INFINITE, power = field - BIAS;
  const u64 fraction = value.fraction >> 12 | (has_more_bits || (value.fraction & 0xfff));
  const u64 exponent = field == INFINITE ? 0x7ff : !field && !fraction ? 0 : 1023 + (power < -500 ? -500 : power > 500 ? 500 : power);
  return (union { u64 bits; double value; }){(u64)(value.top >> 15) << 63 | exponent << 52 | fraction}.value;
}

/* No half is a subnormal float. */
static inline wide from_half(half value) {
  const u32 bits = bits_of(__extendhfsf2(value)), field = bits >> 23 & 0xff;
  return (wide){bits >> 31 << 15 | (field == 0xff ? INFINITE : field ? field - 127 + BIAS : 0), (u64)bits << 41};
}

#define DEFINE(T, letter)                                                                           \
  half __trunc##letter##fhf2(T value) { return __truncdfhf2(narrow_##T(value)); }                   \
  bfloat __trunc##letter##fbf2(T value) { return __truncdfbf2(narrow_##T(value)); }                 \
  T __extendhf##letter##f2(half value) { return make_##T(from_half(value)); }

#if __LDBL_MANT_DIG__ == 113
#define QUAD long double
#elif defined __powerpc64__
/* It is passed as a vector is. */
#define QUAD u64 __attribute__((vector_size(16)))
#elif defined __SIZEOF_FLOAT128__
#define QUAD __float128
#endif

#ifdef QUAD
typedef QUAD quad;
typedef union { quad value; u64 words[2]; } quad_words;
enum { HIGH = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, LOW = !HIGH };

static double narrow_quad(quad value) {
  const quad_words given = {value};
  return to_odd((wide){given.words[HIGH] >> 48, given.words[HIGH] << 16 | given.words[LOW] >> 48}, given.words[LOW] << 16 != 0);
}

static quad make_quad(wide value) {
  quad_words made = {.words = {0}};
  made.words[HIGH] = (u64)value.top << 48 | value.fraction >> 16;
  return made.value;
}

DEFINE(quad, t)
#ifdef __powerpc64__
DEFINE(quad, k)
#endif
#endif

#if __LDBL_MANT_DIG__ == 64
typedef long double extended;
typedef union { extended value; struct { u64 significand; unsigned short top; }; } extended_fields;

static double narrow_extended(extended value) {
  const extended_fields given = {value};
  return to_odd((wide){given.top, given.significand << 1}, 0);
}

static extended make_extended(wide value) {
  const u64 integer_bit = (u64)((value.top & INFINITE) != 0) << 63;
  return (extended_fields){.significand = integer_bit | value.fraction >> 1, .top = value.top}.value;
}

DEFINE(extended, x)
#endif
