#pragma once

#include <memory>
#include <string>
#include <vector>

#include "stream.h"

namespace tensorport::cuda {

/// Code on one device. Its destructor waits for its launches, so it must run on the disposal lane.
class Module {
 public:
  struct Function {
    CUfunction handle;
    int maxThreads;
    int maxSharedBytes;
  };

  /// `image` is PTX or a cubin.
  Module(std::shared_ptr<Context> context, const std::string& image);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  /// Adds a kernel to `functions`. Only the thread that made the module may, before sharing it.
  void find(const std::string& name);

  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  [[nodiscard]] Usage& usage() { return usage_; }

 private:
  std::shared_ptr<Context> context_;
  CUmodule handle_ = nullptr;
  std::vector<Function> functions_;
  Usage usage_;
};

}  // namespace tensorport::cuda
