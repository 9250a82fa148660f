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
