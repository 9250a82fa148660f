// One warp sums the remainders of 32 halves. llc computes fmod for NVPTX with a division, which is wrong for a large quotient.
#include <cuda_fp16.h>

extern "C" __global__ void __launch_bounds__(32) sum_of_angles(const __half *angles, __half *total) {
  float angle = __builtin_fmodf(__half2float(angles[threadIdx.x]), 6.2831855f);
  for (int distance = 16; distance > 0; distance /= 2) angle += __shfl_down_sync(~0u, angle, distance);
  if (threadIdx.x == 0) *total = __float2half(angle);
}
