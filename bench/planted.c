// Calls one kernel of loops.c on many inputs and prints a hash of all results, to tell whether a fault changes any.
// It shares nothing with halfcheck's own search.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The types and prototypes of loops.c, which planted.js writes out.
#include "kernels.h"

// An older libgcc lacks this. It rounds to nearest even.
bfloat __truncsfbf2(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  const uint16_t top = value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  bfloat result;
  memcpy(&result, &top, sizeof result);
  return result;
}

enum { longest = 4096, before = 1100, size = before + longest, styles = 6, poolSize = 1 << 18 };

static uint64_t state = 88172645463325252u;
static uint32_t next(void) {
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state >> 32;
}

// Any bits; near 1; tiny; few significant bits; mostly zero; near the square root of the least normal number.
static uint32_t draw(int style, int exponentBits, int fractionBits) {
  const uint32_t bias = (1u << (exponentBits - 1)) - 1;
  uint32_t exponent = next() & (2 * bias + 1), fraction = next() & ((1u << fractionBits) - 1);
  if (style == 1 || style == 3) exponent = bias - 3 + next() % 7;
  if (style == 2) exponent = next() % 3;
  if (style == 3) fraction &= ~0u << next() % fractionBits;
  if (style == 4 && next() % 8) exponent = fraction = 0;
  if (style == 5) exponent = bias / 2 - 3 + next() % 6;
  return (next() & 1) << (exponentBits + fractionBits) | exponent << fractionBits | fraction;
}

static uint16_t halfPool[styles][poolSize], bfloatPool[styles][poolSize];
static uint32_t floatPool[styles][poolSize];
static half halves[3][size];
static bfloat bfloats[3][size];
static float floats[2][size];
static int indices[longest];
static int style, used;
static uint64_t hash;

static int pick(void) { return next() % 4 ? style : next() % styles; }
#define FILLED(pool, array, from) \
  (memcpy(array + (from), pool[pick()] + next() % (poolSize - size), (before + used - (from)) * sizeof *array), array + before)
#define H(k) FILLED(halfPool, halves[k], before)
#define B(k) FILLED(bfloatPool, bfloats[k], before)
#define F(k) FILLED(floatPool, floats[k], before)
static half h(void) { return *(half *)&halfPool[pick()][next() % poolSize]; }
static float f(void) { return *(float *)&floatPool[pick()][next() % poolSize]; }

// All NaNs count as one, since LLVM leaves their bits open.
static void mix(uint32_t bits, uint32_t magnitude, uint32_t infinity) {
  hash = (hash ^ ((bits & magnitude) > infinity ? magnitude : bits)) * 0x9e3779b97f4a7c15u;
  hash ^= hash >> 29;
}

#define KERNEL(kernel, elements, ...) \
  if (!strcmp(name, #kernel)) {       \
    used = (elements);                \
    __VA_ARGS__;                      \
    return 1;                         \
  }
#define CALL(kernel, elements, ...) KERNEL(kernel, elements, kernel(__VA_ARGS__))

static int call(const char *name) {
  const int n = next() % (next() % 2 ? 20 : 400), rows = 1 + next() % 3, inner = 1 + next() % 3, step = 1 + next() % 2;
  // Half of the time the result lies in the first operand's array, where the kernel allows that.
  const int apart = next() % 2;
  CALL(axpy, n, H(0), H(1), h(), n)
  CALL(add_may_alias, n + 1, H(0) + !apart, H(apart), H(2), n)
  CALL(scale_float, n + 1, F(0) + !apart, F(apart), f(), f(), n)
  CALL(affine, n, H(0), H(1), H(2), h(), n)
  CALL(momentum, n, F(0), F(1), f(), n)
  CALL(residual_bfloat, n, B(0), B(1), B(2), n)
  CALL(widen, n, F(0), H(1), B(1), n)
  CALL(dequantise, n, H(0), (signed char *)H(1), f(), (int)(next() % 256) - 128, n)
  KERNEL(dot, n + 1, H(0), halves[0][before] = dot(H(1), H(2), n))
  KERNEL(sum_of_squares, n + 1, F(0), floats[0][before] = sum_of_squares(H(1), n))
  CALL(one_trip, 1, H(0), H(1), F(1))
  CALL(seven_trips, 7, H(0), H(1), H(2))
  CALL(thousand_trips, 1000, H(0), H(1), H(2))
  CALL(odd_trips, 1021, F(0), H(1), f())
  CALL(page_of_trips, 4096, H(0), F(1))
  CALL(square_64, 4096, (void *)H(0), (void *)H(1), H(2))
  CALL(strided, 2 * n, H(0), H(1), h(), n, step)
  CALL(backwards, n + 1, H(0), FILLED(halfPool, halves[1], before - n), n)
  CALL(far_offset, n + 300, H(0), H(1), n)
  CALL(stencil, n, H(0), H(1), n)
  CALL(complex_product, 2 * n, (Complex *)H(0), (Complex *)H(1), (Complex *)H(2), n)
  CALL(guarded, n + 1000, H(0), H(1), h(), n + 1000 * apart)
  CALL(blend, n, H(0), H(1), h(), apart ? h() : 0, n)
  CALL(gather, n + 256, H(0), H(1), indices + next() % 256, h(), n)
  CALL(matvec, 3 * n + 9, F(0), H(1), H(2), rows, n, n + step)
  CALL(run_job, n + 1, &(Job){n, f(), H(apart), H(0) + !apart})
  CALL(add_bias, 3 * n + 1, &(Matrix){rows, n, H(0) + !apart}, &(Matrix){1, n, H(apart)})
  CALL(halve, 3 * n, (Matrix){rows, n, H(0)})
  CALL(gemm, 3 * n + 10, &(Matrix){rows, inner, H(2)}, &(Matrix){inner, n, H(apart)}, &(Matrix){rows, n, H(0) + !apart})
  return 0;
}

int main(int count, char **words) {
  if (count != 3) return 2;
  for (int each = 0; each < styles; each++)
    for (int at = 0; at < poolSize; at++)
      halfPool[each][at] = draw(each, 5, 10), bfloatPool[each][at] = draw(each, 8, 7), floatPool[each][at] = draw(each, 8, 23);
  for (int at = 0; at < longest; at++) indices[at] = next() % 256;
  for (long left = atol(words[2]); left > 0; left--) {
    style = next() % styles;
    if (!call(words[1])) return 2;
    for (int at = before; at < before + used; at++) {
      mix(((uint16_t *)halves[0])[at], 0x7fff, 0x7c00);
      mix(((uint16_t *)bfloats[0])[at], 0x7fff, 0x7f80);
      mix(((uint32_t *)floats[0])[at], 0x7fffffff, 0x7f800000);
    }
  }
  printf("%016llx\n", (unsigned long long)hash);
}
