#include "module.h"

#include <iree/modules/hal/module.h>
#include <iree/vm/bytecode/module.h>

#include <array>
#include <utility>

#include "stack.h"

namespace tensorport::iree {
namespace {

Module::Export describeExport(iree_vm_module_t* module, size_t ordinal) {
  iree_vm_function_t function{};
  check(iree_vm_module_lookup_function_by_ordinal(module, IREE_VM_FUNCTION_LINKAGE_EXPORT, ordinal,
                                                  &function),
        kIncompatibleArtifact);
  return {.function = function,
          .name = textOf(iree_vm_function_name(&function)),
          .declaration = textOf(
              iree_vm_function_lookup_attr_by_name(&function, viewOf("iree.abi.declaration"))),
          .convention = textOf(iree_vm_function_signature(&function).calling_convention)};
}

Owned<iree_vm_module_t> createHalModule(const Client& client) {
  const iree_hal_module_flags_t flags =
      client.isInline() ? IREE_HAL_MODULE_FLAG_SYNCHRONOUS : IREE_HAL_MODULE_FLAG_NONE;
  return create<iree_vm_module_t>(kDeviceError, iree_hal_module_create, vmInstance(),
                                  iree_hal_module_device_policy_default(), client.group(), flags,
                                  iree_hal_module_debug_sink_null(), iree_allocator_system());
}

}  // namespace

Module::Module(std::shared_ptr<Client> client, std::shared_ptr<const HostMemory> vmfb)
    : client_(std::move(client)),
      vmfb_(std::move(vmfb)),
      bytecode_(create<iree_vm_module_t>(
          kIncompatibleArtifact, iree_vm_bytecode_module_create, vmInstance(),
          IREE_VM_BYTECODE_MODULE_FLAG_NONE,
          iree_make_const_byte_span(vmfb_->bytes().data(), vmfb_->bytes().size()),
          iree_allocator_null(), iree_allocator_system())) {
  const size_t count = iree_vm_module_signature(bytecode_.get()).export_function_count;
  for (size_t ordinal = 0; ordinal < count; ++ordinal) {
    exports_.push_back(describeExport(bytecode_.get(), ordinal));
  }
}

void Module::start(const std::vector<Scope>& scopes) {
  const auto turn = takeTurn();
  withKernelStack([&] {
    client_->attachThread();
    const auto hal = createHalModule(*client_);
    const auto parameters = createParametersModule(scopes);
    std::array modules{hal.get(), parameters.get(), bytecode_.get()};
    context_ = create<iree_vm_context_t>(kIncompatibleArtifact, iree_vm_context_create_with_modules,
                                         vmInstance(), IREE_VM_CONTEXT_FLAG_NONE, modules.size(),
                                         modules.data(), iree_allocator_system());
  });
}

void Module::invoke(const Export& callee, iree_vm_list_t* arguments, iree_vm_list_t* results) {
  if (!context_) {
    throw Error(kInternal, "a module was called before it was started.");
  }
  const auto call = [&] {
    client_->attachThread();
    check(iree_vm_invoke(context_.get(), callee.function, IREE_VM_INVOCATION_FLAG_NONE, nullptr,
                         arguments, results, iree_allocator_system()));
  };
  if (client_->isInline()) {
    withKernelStack(call);
  } else {
    call();
  }
}

}  // namespace tensorport::iree
