// Measures the CPU's peak in float32. Its argument is a number of threads. It answers each line of
// its input with the operations in a second, when they all multiply and add in registers.

#include <array>
#include <chrono>
#include <iostream>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

// There are enough sums to hide an instruction's latency, and few enough to stay in registers.
#if defined(__AVX512F__)
constexpr int kLanes = 16;
constexpr int kSums = 24;
#elif defined(__AVX__)
constexpr int kLanes = 8;
constexpr int kSums = 12;
#elif defined(__aarch64__)
constexpr int kLanes = 4;
constexpr int kSums = 24;
#else
constexpr int kLanes = 4;
constexpr int kSums = 12;
#endif

using Clock = std::chrono::steady_clock;
using Vector = float __attribute__((vector_size(kLanes * sizeof(float))));

/// Returns the number of operations. The volatile keeps the compiler from doing fewer.
double multiplyAndAdd() {
  constexpr int kSteps = 100'000;
  volatile float opaque = 0.5F;
  const Vector half = Vector{} + opaque;
  std::array<Vector, kSums> sums{};
  for (Vector& sum : sums) {
    sum += opaque;
  }
  for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 32
    for (Vector& sum : sums) {
      sum = (sum * half) + half;
    }
  }
  const Vector total = std::accumulate(sums.begin(), sums.end(), Vector{});
  for (int lane = 0; lane < kLanes; ++lane) {
    opaque = total[lane];
  }
  return 2.0 * kLanes * kSums * kSteps;
}

double operationsPerSecond(size_t threadCount) {
  const auto start = Clock::now();
  std::vector<double> counts(threadCount);
  std::vector<std::thread> threads;
  threads.reserve(threadCount);
  for (double& count : counts) {
    threads.emplace_back([&count, start] {
      while (Clock::now() < start + std::chrono::milliseconds(200)) {
        count += multiplyAndAdd();
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  const std::chrono::duration<double> time = Clock::now() - start;
  return std::accumulate(counts.begin(), counts.end(), 0.0) / time.count();
}

}  // namespace

int main(int /*count*/, char** arguments) {
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << operationsPerSecond(std::stoul(arguments[1])) << '\n' << std::flush;
  }
}
