#include "module.h"

#include <array>
#include <utility>

namespace tensorport::cuda {

Module::Module(std::shared_ptr<Context> context, const std::string& image)
    : context_(std::move(context)) {
  constexpr size_t kLogBytes = 8192;
  std::string log(kLogBytes + 1, '\0');
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(kLogBytes)};
  try {
    context_->enter().cuModuleLoadDataEx(&handle_, image.c_str(), options.size(), options.data(),
                                         values.data());
  } catch (const Error& error) {
    log.resize(log.find('\0'));
    throw Error(error.code(), error.what() + (log.empty() ? log : "\n" + log));
  }
}

Module::~Module() {
  usage_.drain();
  context_->enter().cuModuleUnload.unchecked(handle_);
}

void Module::find(const std::string& name) {
  const Library& driver = context_->enter();
  Function function{};
  int staticBytes = 0;
  driver.cuModuleGetFunction(&function.handle, handle_, name.c_str());
  driver.cuFuncGetAttribute(&function.maxThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                            function.handle);
  driver.cuFuncGetAttribute(&staticBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function.handle);
  // A kernel gets more than 48 KiB only if it asks. Each launch still takes just what it names.
  function.maxSharedBytes =
      context_->attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - staticBytes;
  driver.cuFuncSetAttribute(function.handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                            function.maxSharedBytes);
  functions_.push_back(function);
}

}  // namespace tensorport::cuda
