// Measures the machine's peak. Its arguments are a number of threads, and `arithmetic` or `memory`.
// It answers each line of its input with the float32 operations in a second, when they all multiply
// and add in registers, or with the bytes that they read in a second.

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

/// Returns the number of bytes. It reads several places at once, which is quicker than one.
double readAll(const std::vector<Vector>& memory) {
  constexpr size_t kStreams = 4;
  const size_t length = memory.size() / kStreams;
  std::array<Vector, kStreams> sums{};
  for (size_t at = 0; at < length; ++at) {
#pragma GCC unroll 4
    for (size_t stream = 0; stream < kStreams; ++stream) {
      sums[stream] += memory[(stream * length) + at];
    }
  }
  const Vector total = std::accumulate(sums.begin(), sums.end(), Vector{});
  [[maybe_unused]] volatile float opaque = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    opaque = total[lane];
  }
  return static_cast<double>(length * kStreams * sizeof(Vector));
}

/// A thread for each of `memories`, which does arithmetic if that is empty.
double workPerSecond(const std::vector<std::vector<Vector>>& memories) {
  const size_t threadCount = memories.size();
  const auto start = Clock::now();
  std::vector<double> counts(threadCount);
  std::vector<std::thread> threads;
  threads.reserve(threadCount);
  for (size_t at = 0; at < threadCount; ++at) {
    threads.emplace_back([&count = counts[at], &memory = memories[at], start] {
      while (Clock::now() < start + std::chrono::milliseconds(200)) {
        count += memory.empty() ? multiplyAndAdd() : readAll(memory);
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
  constexpr size_t kMemoryBytes = size_t{1} << 30U;
  const size_t threadCount = std::stoul(arguments[1]);
  const size_t bytes = std::string(arguments[2]) == "memory" ? kMemoryBytes / threadCount : 0;
  const std::vector memories(threadCount, std::vector(bytes / sizeof(Vector), Vector{} + 1.0F));
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << workPerSecond(memories) << '\n' << std::flush;
  }
}
