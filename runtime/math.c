/* The exact math functions that some C libraries lack or get wrong, so that neither is held against llc.
   Compile with -fno-builtin and -ffp-contract=off, and link with --wrap=fma. */
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;

#define DEFINE(T, U, suffix, first_without_fraction)                                                   \
  static U bits_of##suffix(T value) { return (union { T value; U bits; }){value}.bits; }               \
  static T value_of##suffix(U bits) { return (union { U bits; T value; }){bits}.value; }               \
  /* Equal numbers differ at most in the sign of a zero, and the negative one is the less. */          \
  T fminimum##suffix(T a, T b) {                                                                       \
    return a < b ? a : b < a ? b : a == b ? value_of##suffix(bits_of##suffix(a) | bits_of##suffix(b)) : a + b; \
  }                                                                                                    \
  T fmaximum##suffix(T a, T b) {                                                                       \
    return a > b ? a : b > a ? b : a == b ? value_of##suffix(bits_of##suffix(a) & bits_of##suffix(b)) : a + b; \
  }                                                                                                    \
  T fminimum_num##suffix(T a, T b) { return fminimum##suffix(a == a ? a : b, b == b ? b : a); }        \
  T fmaximum_num##suffix(T a, T b) { return fmaximum##suffix(a == a ? a : b, b == b ? b : a); }        \
  T fmin##suffix(T a, T b) { return fminimum_num##suffix(a, b); }                                      \
  T fmax##suffix(T a, T b) { return fmaximum_num##suffix(a, b); }                                      \
  T roundeven##suffix(T value) {                                                                       \
    const T size = __builtin_fabs##suffix(value), large = first_without_fraction;                      \
    return size < large ? __builtin_copysign##suffix(size + large - large, value) : value + 0;         \
  }

DEFINE(float, u32, f, 0x1p23f)
DEFINE(double, u64, , 0x1p52)
#ifdef __mips64
/* Its C library takes every other target's quiet NaN for a signalling one. */
DEFINE(long double, unsigned __int128, l, 0x1p112L)
#endif

/* The product is exact in a double. The sum is rounded to odd, which a second rounding cannot spoil. */
float fmaf(float a, float b, float c) {
  const double product = (double)a * b, sum = product + c;
  const double from_c = sum - product, error = (product - (sum - from_c)) + (c - from_c);
  const u64 bits = bits_of(sum);
  if (!(error < 0 || error > 0) || bits % 2 == 1) return sum;
  return value_of((error < 0) == (sum < 0) ? bits + 1 : bits - 1);
}

double __real_fma(double a, double b, double c);

/* musl adds a zero to the rounded product, which loses the sign of a product that underflows. */
double __wrap_fma(double a, double b, double c) { return c == 0 && a != 0 && b != 0 ? a * b : __real_fma(a, b, c); }
