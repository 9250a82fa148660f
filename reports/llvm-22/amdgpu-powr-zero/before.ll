target triple = "amdgcn-amd-amdhsa"

define float @f(float %a) {
entry:
  %v1 = call float @_Z4powrff(float %a, float 0.0)
  ret float %v1
}

declare float @_Z4powrff(float, float)
