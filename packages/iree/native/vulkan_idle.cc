// Each of IREE's Vulkan queues has a thread that waits for either of two semaphores, even with no
// work. Mesa serves such a wait by spinning, so an idle client would take two cores. The linker
// sends IREE's calls here, and the thread waits only for a signal that is on its way.

#include <iree/hal/drivers/vulkan/util/libvulkan.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <new>
#include <optional>
#include <span>
#include <unordered_map>

namespace {

/// The highest value that each semaphore has been given, or will be by submitted work. There is one
/// for the process, it is never destroyed, and any thread may use it.
class Promises {
 public:
  static Promises& instance() {
    alignas(Promises) static std::byte storage[sizeof(Promises)];
    static auto* const promises = new (storage) Promises;
    return *promises;
  }

  /// IREE's C calls this, so it must not throw. A promise that is lost only delays its waiter.
  void add(VkSemaphore semaphore, uint64_t value) noexcept {
    try {
      const std::lock_guard lock(mutex_);
      uint64_t& highest = values_[semaphore];
      highest = std::max(highest, value);
      changed_.notify_all();
    } catch (...) {  // NOLINT(bugprone-empty-catch): see above.
    }
  }

  void forget(VkSemaphore semaphore) {
    const std::lock_guard lock(mutex_);
    values_.erase(semaphore);
  }

  /// Waits until one of `wanted` is promised, and gives a wait for that one alone. It gives up now
  /// and then, so that the caller can notice a lost device.
  std::optional<VkSemaphoreWaitInfo> narrow(const VkSemaphoreWaitInfo& wanted) {
    std::optional<VkSemaphoreWaitInfo> one;
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::seconds(1), [&] {
      for (uint32_t index = 0; index < wanted.semaphoreCount; ++index) {
        const auto found = values_.find(wanted.pSemaphores[index]);
        if (found != values_.end() && found->second >= wanted.pValues[index]) {
          one = {.sType = wanted.sType,
                 .semaphoreCount = 1,
                 .pSemaphores = &wanted.pSemaphores[index],
                 .pValues = &wanted.pValues[index]};
        }
      }
      return one.has_value();
    });
    return one;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::unordered_map<VkSemaphore, uint64_t> values_;
};

using Symbols = const iree_hal_vulkan_device_syms_t*;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's own names.
extern "C" {

decltype(iree_vkWaitSemaphores_raw) __real_iree_vkWaitSemaphores_raw;
decltype(iree_vkQueueSubmit2) __real_iree_vkQueueSubmit2;
decltype(iree_vkSignalSemaphore) __real_iree_vkSignalSemaphore;
decltype(iree_vkDestroySemaphore) __real_iree_vkDestroySemaphore;

VkResult __wrap_iree_vkWaitSemaphores_raw(Symbols symbols, VkDevice device,
                                          const VkSemaphoreWaitInfo* wanted, uint64_t timeout) {
  if ((wanted->flags & VK_SEMAPHORE_WAIT_ANY_BIT) == 0 || timeout != UINT64_MAX) {
    return __real_iree_vkWaitSemaphores_raw(symbols, device, wanted, timeout);
  }
  // How long a signal of the other semaphore can go unnoticed while work is running.
  constexpr uint64_t kSliceNanoseconds = 1'000'000;
  VkResult result = VK_TIMEOUT;
  while (result == VK_TIMEOUT) {
    const auto one = Promises::instance().narrow(*wanted);
    result = one ? __real_iree_vkWaitSemaphores_raw(symbols, device, &*one, kSliceNanoseconds)
                 : __real_iree_vkWaitSemaphores_raw(symbols, device, wanted, 0);
  }
  return result;
}

iree_status_t __wrap_iree_vkQueueSubmit2(Symbols symbols, const char* file, uint32_t line,
                                         VkQueue queue, uint32_t count,
                                         const VkSubmitInfo2* submits, VkFence fence) {
  for (const VkSubmitInfo2& submit : std::span(submits, count)) {
    for (const auto& signal :
         std::span(submit.pSignalSemaphoreInfos, submit.signalSemaphoreInfoCount)) {
      Promises::instance().add(signal.semaphore, signal.value);
    }
  }
  return __real_iree_vkQueueSubmit2(symbols, file, line, queue, count, submits, fence);
}

iree_status_t __wrap_iree_vkSignalSemaphore(Symbols symbols, const char* file, uint32_t line,
                                            VkDevice device, const VkSemaphoreSignalInfo* signal) {
  Promises::instance().add(signal->semaphore, signal->value);
  return __real_iree_vkSignalSemaphore(symbols, file, line, device, signal);
}

void __wrap_iree_vkDestroySemaphore(Symbols symbols, const char* file, uint32_t line,
                                    VkDevice device, VkSemaphore semaphore,
                                    const VkAllocationCallbacks* allocator) {
  Promises::instance().forget(semaphore);
  __real_iree_vkDestroySemaphore(symbols, file, line, device, semaphore, allocator);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
