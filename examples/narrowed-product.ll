; With v_fma_mixlo_f16, llc-22 adds +0 to this product, so that -0 becomes +0.
define half @narrowed(float %x, float %scale) {
  %product = fmul float %x, %scale
  %result = fptrunc float %product to half
  ret half %result
}
