/* What llc's code calls of the C library, for a target that has none here. Only exact functions are given.
   Compile with -fno-builtin, -fno-math-errno and -ffp-contract=off. The processor must have fma and square roots. */
typedef __SIZE_TYPE__ size_t;
typedef __UINT64_TYPE__ u64;

void *memset(void *to, int byte, size_t size) {
  while (size--) ((char *)to)[size] = byte;
  return to;
}

void *memmove(void *to, const void *from, size_t size) {
  if ((size_t)to > (size_t)from)
    while (size--) ((char *)to)[size] = ((const char *)from)[size];
  else
    for (size_t at = 0; at < size; at++) ((char *)to)[at] = ((const char *)from)[at];
  return to;
}

void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }

static u64 bits_of(double value) { return (union { double value; u64 bits; }){value}.bits; }
static double double_of(u64 bits) { return (union { u64 bits; double value; }){bits}.value; }
static double power_of_two(int exponent) { return double_of((u64)(1023 + exponent) << 52); }
static double signed_like(double size, double sign) { return __builtin_copysign(size, sign); }
static int is_finite(double value) { return __builtin_fabs(value) < __builtin_inf(); }
static int may_have_fraction(double value) { return __builtin_fabs(value) < 0x1p52; }

double sqrt(double value) { return __builtin_sqrt(value); }
double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }

/* Adding zero to a large number only quiets a NaN. */
double trunc(double value) { return may_have_fraction(value) ? signed_like((long long)value, value) : value + 0; }
double floor(double value) { return trunc(value) > value ? trunc(value) - 1 : trunc(value); }
double ceil(double value) { return trunc(value) < value ? trunc(value) + 1 : trunc(value); }
double round(double value) {
  const double whole = trunc(value);
  return __builtin_fabs(value - whole) >= 0.5 ? whole + signed_like(1, value) : whole;
}
double rint(double value) {
  const double large = signed_like(0x1p52, value);
  return may_have_fraction(value) ? signed_like(value + large - large, value) : value + 0;
}
double nearbyint(double value) { return rint(value); }

double modf(double value, double *whole) {
  *whole = trunc(value);
  return value == value ? signed_like(is_finite(value) ? value - *whole : 0, value) : *whole;
}

double frexp(double value, int *exponent) {
  *exponent = 0;
  if (value == 0 || !is_finite(value)) return value + value;
  const int shift = __builtin_fabs(value) < 0x1p-1022 ? 64 : 0;
  const u64 bits = bits_of(value * power_of_two(shift)), field = (u64)0x7ff << 52;
  *exponent = (int)((bits & field) >> 52) - 1022 - shift;
  return double_of((bits & ~field) | bits_of(0.5));
}

/* Only the second product can be inexact. */
double ldexp(double value, int by) {
  int own;
  const double fraction = frexp(value, &own);
  const long long wanted = (long long)own + by;
  const int exponent = wanted < -1100 ? -1100 : wanted > 1100 ? 1100 : wanted;
  return fraction * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
}

/* Long division of the significands, ten bits at a time. */
double fmod(double a, double b) {
  if (!is_finite(a) || b != b || b == 0) return a * b / (a * b);
  if (__builtin_fabs(a) < __builtin_fabs(b)) return a;
  int high, low;
  u64 rest = (long long)(frexp(__builtin_fabs(a), &high) * 0x1p53);
  const u64 divisor = (long long)(frexp(__builtin_fabs(b), &low) * 0x1p53);
  rest %= divisor;
  for (int left = high - low; left > 0; left -= 10) rest = (rest << (left < 10 ? left : 10)) % divisor;
  return signed_like(ldexp((long long)rest, low - 53), a);
}

/* Each of these is exact in a double, or for sqrt safe to round twice. */
#define THROUGH_DOUBLE(name) float name##f(float value) { return name(value); }
THROUGH_DOUBLE(sqrt)
THROUGH_DOUBLE(trunc)
THROUGH_DOUBLE(floor)
THROUGH_DOUBLE(ceil)
THROUGH_DOUBLE(round)
THROUGH_DOUBLE(rint)
THROUGH_DOUBLE(nearbyint)
float fmodf(float a, float b) { return fmod(a, b); }
float frexpf(float value, int *exponent) { return frexp(value, exponent); }
float ldexpf(float value, int by) { return ldexp(value, by); }
float modff(float value, float *whole) {
  *whole = trunc(value);
  return modf(value, &(double){0});
}

#define TO_INTEGER(name)                                    \
  long l##name(double value) { return name(value); }        \
  long l##name##f(float value) { return name(value); }      \
  long long ll##name(double value) { return name(value); }  \
  long long ll##name##f(float value) { return name(value); }
TO_INTEGER(rint)
TO_INTEGER(round)
