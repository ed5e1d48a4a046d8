// A shader reaches narrow elements through whole words, but IREE binds exactly a tensor's bytes. A
// driver that checks bounds then drops the last, partial word. The linker sends IREE's calls here,
// and each range grows to whole words, which IREE's allocations always hold.

#include <iree/hal/drivers/vulkan/util/libvulkan.h>

#include <cstdint>
#include <span>

namespace {

/// IREE builds each description in its own writable memory, for this one call.
void bindWholeWords(std::span<const VkWriteDescriptorSet> writes) noexcept {
  for (const VkWriteDescriptorSet& write : writes) {
    if (write.descriptorType != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) {
      continue;
    }
    auto* const first = const_cast<VkDescriptorBufferInfo*>(write.pBufferInfo);
    for (VkDescriptorBufferInfo& binding : std::span(first, write.descriptorCount)) {
      if (binding.range != VK_WHOLE_SIZE) {
        binding.range =
            iree_device_align(binding.offset + binding.range, sizeof(uint32_t)) - binding.offset;
      }
    }
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's own names.
extern "C" {

decltype(iree_vkUpdateDescriptorSets) __real_iree_vkUpdateDescriptorSets;
decltype(iree_vkCmdPushDescriptorSetKHR) __real_iree_vkCmdPushDescriptorSetKHR;

void __wrap_iree_vkUpdateDescriptorSets(const iree_hal_vulkan_device_syms_t* symbols,
                                        const char* file, uint32_t line, VkDevice device,
                                        uint32_t writeCount, const VkWriteDescriptorSet* writes,
                                        uint32_t copyCount, const VkCopyDescriptorSet* copies) {
  bindWholeWords({writes, writeCount});
  __real_iree_vkUpdateDescriptorSets(symbols, file, line, device, writeCount, writes, copyCount,
                                     copies);
}

void __wrap_iree_vkCmdPushDescriptorSetKHR(const iree_hal_vulkan_device_syms_t* symbols,
                                           const char* file, uint32_t line,
                                           VkCommandBuffer commands, VkPipelineBindPoint bindPoint,
                                           VkPipelineLayout layout, uint32_t set,
                                           uint32_t writeCount,
                                           const VkWriteDescriptorSet* writes) {
  bindWholeWords({writes, writeCount});
  __real_iree_vkCmdPushDescriptorSetKHR(symbols, file, line, commands, bindPoint, layout, set,
                                        writeCount, writes);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
