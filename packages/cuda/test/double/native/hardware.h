// The limits of the devices. All but the last are those of every GPU that CUDA 13 supports.
#pragma once

namespace cuda_double {

constexpr int kWarpSize = 32;
constexpr int kMaxBlockThreads = 1024;
constexpr int kMaxBlockDepth = 64;
constexpr int kMaxGridWidth = 0x7fffffff;
constexpr int kMaxGridHeight = 65535;
constexpr int kDefaultSharedBytes = 48 << 10;
constexpr int kMaxSharedBytes = 99 << 10;

}  // namespace cuda_double
