// The yardstick for the batch engine: the same program over the same f32 columns, with AVX2 and F16C.
// Usage: batch INPUTS PARAMETERS SECONDS < JOB, where JOB is each parameter's half bits, then "op left right" lines.
// Prints million operations a second of CPU time, and the sum of the bits of the results that are not NaN.
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { max_values = 256, padding = 16 };

#define KERNEL(name, operation)                                                                        \
  __attribute__((noinline)) static void name(const float *a, const float *b, float *out, int count) {  \
    for (int i = 0; i < count; i += 8) {                                                               \
      __m256 wide = operation(_mm256_load_ps(a + i), _mm256_load_ps(b + i));                           \
      _mm256_store_ps(out + i, _mm256_cvtph_ps(_mm256_cvtps_ph(wide, _MM_FROUND_TO_NEAREST_INT)));     \
    }                                                                                                  \
  }

KERNEL(add, _mm256_add_ps)
KERNEL(subtract, _mm256_sub_ps)
KERNEL(multiply, _mm256_mul_ps)
KERNEL(divide, _mm256_div_ps)

static void (*const kernels[])(const float *, const float *, float *, int) = {add, subtract, multiply, divide};

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  int count = atoi(argv[1]), parameters = atoi(argv[2]), stride = count + padding;
  float *columns = aligned_alloc(64, sizeof(float) * stride * max_values);
  for (int column = 0; column < parameters; column++) {
    for (int i = 0; i < count; i++) {
      unsigned short bits;
      if (scanf("%hu", &bits) != 1) return 2;
      columns[column * stride + i] = _cvtsh_ss(bits);
    }
  }
  int op[max_values], left[max_values], right[max_values], values = parameters;
  while (values < max_values && scanf("%d %d %d", &op[values], &left[values], &right[values]) == 3) values++;

  double runs = 0, seconds;
  clock_t start = clock();
  do {
    for (int repeat = 0; repeat < 200; repeat++, runs++) {
      for (int v = parameters; v < values; v++) {
        kernels[op[v]](columns + left[v] * stride, columns + right[v] * stride, columns + v * stride, count);
      }
    }
    seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  } while (seconds < atof(argv[3]));

  long checksum = 0;
  for (int i = 0; i < count; i++) {
    float result = columns[(values - 1) * stride + i];
    if (result == result) checksum += _cvtss_sh(result, _MM_FROUND_TO_NEAREST_INT);
  }
  printf("%f %ld\n", runs * (values - parameters) * count / seconds / 1e6, checksum);
}
