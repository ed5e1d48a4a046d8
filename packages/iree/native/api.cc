#include "api.h"

#include <iree/modules/hal/types.h>

#include <algorithm>
#include <array>
#include <string>

namespace tensorport::iree {
namespace {

/// A status reads `file:line: CODE; message; notes`, and then has a stack on further lines.
std::string messageOf(iree_status_t status) {
  constexpr size_t kMaxLength = 8192;
  std::array<char, kMaxLength> buffer{};
  size_t length = 0;
  iree_status_format(status, buffer.size() - 1, buffer.data(), &length);
  std::string text = buffer.data();
  const std::string code = iree_status_code_string(iree_status_code(status));
  if (const size_t at = text.find(code + "; "); at != std::string::npos) {
    text.erase(0, at + code.size() + 2);
  }
  text.resize(std::min({text.size(), text.find('\n'), text.find("; while invoking")}));
  text.erase(text.find_last_not_of(".; ") + 1);
  return (text.empty() ? code : text) + ".";
}

}  // namespace

void check(iree_status_t status, ErrorCode code) {
  if (iree_status_is_ok(status)) {
    return;
  }
  const std::string message = messageOf(status);
  const iree_status_code_t kind = iree_status_consume_code(status);
  if (kind == IREE_STATUS_INCOMPATIBLE && code.name == kDeviceError.name) {
    throw Error(kIncompatibleArtifact, message);
  }
  throw Error(kind == IREE_STATUS_RESOURCE_EXHAUSTED ? kOutOfMemory : code, message);
}

iree_vm_instance_t* vmInstance() {
  static iree_vm_instance_t* const instance = [] {
    iree_vm_instance_t* created = nullptr;
    check(
        iree_vm_instance_create(IREE_VM_TYPE_CAPACITY_DEFAULT, iree_allocator_system(), &created));
    check(iree_hal_module_register_all_types(created));
    return created;
  }();
  return instance;
}

}  // namespace tensorport::iree
