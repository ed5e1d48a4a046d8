// Stands in for NVIDIA's header, whose functions are PTX.
#pragma once

using __half = _Float16;
using half = __half;

inline float __half2float(__half x) { return x; }
inline __half __float2half(float x) { return static_cast<__half>(x); }
inline __half __float2half_rn(float x) { return static_cast<__half>(x); }
inline __half __hadd(__half a, __half b) { return a + b; }
inline __half __hsub(__half a, __half b) { return a - b; }
inline __half __hmul(__half a, __half b) { return a * b; }
