#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "api.h"
#include "client.h"
#include "parameters.h"
#include "tensorport/host_memory.h"

namespace tensorport::iree {

/// A `.vmfb` and, once it is started, its state. Its functions share it, and any thread may use it.
/// Making, starting and destroying one all block.
class Module {
 public:
  struct Export {
    iree_vm_function_t function;
    std::string name;
    /// The function's types as MLIR writes them, or nothing if the compiler recorded none.
    std::string declaration;
    /// A letter for each argument and each result, such as `0ri_r`.
    std::string convention;
  };

  /// Verifies the module, and runs none of its code.
  Module(std::shared_ptr<Client> client, std::shared_ptr<const HostMemory> vmfb);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() { client_->attachThread(); }

  [[nodiscard]] const std::shared_ptr<Client>& client() const { return client_; }
  [[nodiscard]] const std::vector<Export>& exports() const { return exports_; }
  [[nodiscard]] std::span<const std::byte> vmfb() const { return vmfb_->bytes(); }

  /// Loads its kernels and runs its initializers.
  void start(const std::vector<Scope>& scopes);

  /// Takes the turn of one call. IREE's contexts have no lock of their own.
  [[nodiscard]] std::unique_lock<std::mutex> takeTurn() { return std::unique_lock(mutex_); }

  /// The caller has the turn.
  void invoke(const Export& callee, iree_vm_list_t* arguments, iree_vm_list_t* results);

 private:
  // Each of these outlives the ones below it.
  std::shared_ptr<Client> client_;
  std::shared_ptr<const HostMemory> vmfb_;
  Owned<iree_vm_module_t> bytecode_;
  Owned<iree_vm_context_t> context_;
  std::vector<Export> exports_;
  std::mutex mutex_;
};

}  // namespace tensorport::iree
