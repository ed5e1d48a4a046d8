#include "executable.h"

#include <iree/modules/hal/types.h>

#include <algorithm>
#include <span>
#include <utility>

namespace tensorport::iree {
namespace {

Owned<iree_vm_list_t> createList(size_t capacity) {
  return create<iree_vm_list_t>(kDeviceError, iree_vm_list_create,
                                iree_vm_make_undefined_type_def(), capacity,
                                iree_allocator_system());
}

iree_vm_value_type_t scalarTypeOf(char letter) {
  switch (letter) {
    case IREE_VM_CCONV_TYPE_I32:
      return IREE_VM_VALUE_TYPE_I32;
    case IREE_VM_CCONV_TYPE_I64:
      return IREE_VM_VALUE_TYPE_I64;
    case IREE_VM_CCONV_TYPE_F32:
      return IREE_VM_VALUE_TYPE_F32;
    case IREE_VM_CCONV_TYPE_F64:
      return IREE_VM_VALUE_TYPE_F64;
    default:
      return IREE_VM_VALUE_TYPE_NONE;
  }
}

/// The start of a value, which on a little-endian machine is also the same number in fewer bits.
std::span<std::byte> bytesOf(iree_vm_value_t& value, size_t byteLength) {
  const auto storage = std::as_writable_bytes(std::span(value.value_storage));
  checkRange(0, byteLength, storage.size());
  return storage.first(byteLength);
}

void pushScalar(iree_vm_list_t* list, iree_vm_value_type_t type, const Buffer& input) {
  iree_vm_value_t value = iree_vm_value_make_i64(0);
  value.type = type;
  input.read(0, bytesOf(value, input.byteLength()));
  check(iree_vm_list_push_value(list, &value));
}

void pushTensor(iree_vm_list_t* list, const ArrayType& type, iree_hal_buffer_t* memory) {
  auto view = create<iree_hal_buffer_view_t>(kDeviceError, iree_hal_buffer_view_create, memory,
                                             type.dimensions.size(), type.dimensions.data(),
                                             type.element, IREE_HAL_ENCODING_TYPE_DENSE_ROW_MAJOR,
                                             iree_allocator_system());
  const iree_vm_ref_t reference{.ptr = view.get(), .type = iree_hal_buffer_view_type()};
  check(iree_vm_list_push_ref_retain(list, &reference));
}

/// Every object that IREE counts references to starts with the count.
template <typename T>
int32_t referencesTo(T* object) {
  return __atomic_load_n(reinterpret_cast<int32_t*>(object), __ATOMIC_ACQUIRE);
}

/// A tensor that a call gave, and where it goes among the outputs.
struct Result {
  size_t position;
  Owned<iree_hal_buffer_view_t> view;

  [[nodiscard]] iree_hal_buffer_t* memory() const {
    return iree_hal_buffer_view_buffer(view.get());
  }
  [[nodiscard]] iree_hal_buffer_t* allocation() const {
    return iree_hal_buffer_allocated_buffer(memory());
  }

  /// Whether more than the `sharers` results in its allocation hold it. Then it may be an input, a
  /// constant that goes with the module, or state that the next call overwrites.
  [[nodiscard]] bool isHeldElsewhere(int64_t sharers) const {
    return referencesTo(view.get()) > 1 || referencesTo(allocation()) > sharers ||
           (memory() != allocation() && referencesTo(memory()) > 1) ||
           !iree_all_bits_set(iree_hal_buffer_allowed_access(memory()),
                              IREE_HAL_MEMORY_ACCESS_WRITE);
  }

  [[nodiscard]] Buffer::Shared toBuffer(const std::shared_ptr<Client>& client,
                                        iree_hal_element_type_t element, bool isExclusive) const {
    const iree_hal_dim_t* sizes = iree_hal_buffer_view_shape_dims(view.get());
    ArrayType type{element, {sizes, sizes + iree_hal_buffer_view_shape_rank(view.get())}};
    iree_hal_buffer_retain(memory());
    Owned<iree_hal_buffer_t> held(memory());
    return std::make_shared<Buffer>(client, std::move(type), std::move(held), isExclusive);
  }
};

}  // namespace

Executable::Executable(std::shared_ptr<Module> module, size_t ordinal,
                       std::vector<iree_hal_element_type_t> outputElements, bool writesInputs)
    : module_(std::move(module)),
      callee_(module_->exports().at(ordinal)),
      outputElements_(std::move(outputElements)),
      writesInputs_(writesInputs) {}

Buffers Executable::run(const RunRequest& request) const {
  auto arguments = toArguments(request);
  auto results = createList(outputElements_.size());
  // The turn lasts until any state among the results has been copied.
  const auto turn = module_->takeTurn();
  module_->invoke(callee_, arguments.get(), results.get());
  arguments.reset();
  return toOutputs(std::move(results));
}

Owned<iree_vm_list_t> Executable::toArguments(const RunRequest& request) const {
  auto list = createList(request.inputs.size());
  for (size_t position = 0; position < request.inputs.size(); ++position) {
    const Buffer& input = *request.inputs[position];
    const iree_vm_value_type_t scalar = scalarTypeOf(callee_.convention.at(1 + position));
    if (scalar == IREE_VM_VALUE_TYPE_NONE) {
      pushTensor(list.get(), input.type(), memoryFor(request, position).get());
    } else {
      pushScalar(list.get(), scalar, input);
    }
  }
  return list;
}

Owned<iree_hal_buffer_t> Executable::memoryFor(const RunRequest& request, size_t position) const {
  Buffer& input = *request.inputs[position];
  const size_t room = request.rooms.empty() ? 0 : static_cast<size_t>(request.rooms.at(position));
  if (room > input.byteLength()) {
    return input.copy(room);
  }
  if (input.isExclusive() && std::ranges::count(request.reusable, position) > 0) {
    return input.take();
  }
  return writesInputs_ ? input.copy() : input.share();
}

Buffers Executable::toOutputs(Owned<iree_vm_list_t> results) const {
  const std::shared_ptr<Client>& client = module_->client();
  Buffers outputs(outputElements_.size());
  std::vector<Result> tensors;
  tensors.reserve(outputs.size());
  for (size_t position = 0; position < outputs.size(); ++position) {
    if (auto* view = iree_vm_list_get_buffer_view_retain(results.get(), position)) {
      tensors.push_back({position, Owned<iree_hal_buffer_view_t>(view)});
      continue;
    }
    iree_vm_value_t value{};
    check(iree_vm_list_get_value(results.get(), position, &value));
    const ArrayType type{outputElements_[position], {}};
    outputs[position] = Buffer::copyOf(client, type, bytesOf(value, type.byteLength()));
  }
  results.reset();

  // Making a buffer adds a reference, so all are judged first.
  std::vector<std::pair<bool, bool>> verdicts;
  verdicts.reserve(tensors.size());
  for (const Result& tensor : tensors) {
    const auto sharers = std::ranges::count(tensors, tensor.allocation(), &Result::allocation);
    verdicts.emplace_back(tensor.isHeldElsewhere(sharers), sharers == 1);
  }
  for (size_t index = 0; index < tensors.size(); ++index) {
    const auto [isHeldElsewhere, isAlone] = verdicts[index];
    const size_t position = tensors[index].position;
    auto output = tensors[index].toBuffer(client, outputElements_[position], isAlone);
    outputs[position] = isHeldElsewhere
                            ? std::make_shared<Buffer>(client, output->type(), output->copy(), true)
                            : std::move(output);
  }
  return outputs;
}

}  // namespace tensorport::iree
