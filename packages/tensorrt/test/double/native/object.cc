#include "object.h"

#include <map>
#include <mutex>
#include <set>

namespace tensorrt_double {
namespace {

struct Ledger {
  std::mutex mutex;
  std::map<std::string, size_t> counts;
  std::multiset<std::string> live;
};

// It is never destroyed, as other threads may outlive `main`.
Ledger& ledger() {
  static auto* const instance = new Ledger;
  return *instance;
}

std::atomic<ILogger*> process_logger;

class HostMemory final : public Object<IHostMemory, HostMemoryStubs> {
 public:
  explicit HostMemory(const std::string& bytes) : bytes_(bytes.begin(), bytes.end()) {}

  void* data() const noexcept override { return bytes_.data(); }
  size_t size() const noexcept override { return bytes_.size(); }
  DataType type() const noexcept override { return DataType::kINT8; }

 private:
  Lifetime lifetime_{"host memory"};
  mutable std::vector<char> bytes_;
};

}  // namespace

void count(const std::string& event) {
  std::lock_guard lock(ledger().mutex);
  ++ledger().counts[event];
}

bool misuse(const std::string& message) {
  cudaDoubleReport(("TensorRT: " + message).c_str());
  return false;
}

void register_logger(void* logger) {
  if (!logger) misuse("the logger is null");
  ILogger* none = nullptr;
  process_logger.compare_exchange_strong(none, static_cast<ILogger*>(logger));
}

bool fail(const std::string& message) {
  if (ILogger* logger = process_logger) logger->log(ILogger::Severity::kERROR, message.c_str());
  return false;
}

bool expect_version(const char* function, int32_t version, int32_t expected) {
  return version == expected ||
         misuse(std::string(function) + ": the caller's headers are " + std::to_string(version) +
                ", not " + std::to_string(expected));
}

CUcontext current_context() {
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

bool expect_context(const char* function, CUcontext expected) {
  return current_context() == expected ||
         misuse(std::string(function) + ": the engine's CUDA context is not current");
}

Lifetime::Lifetime(const char* name) : state(std::make_shared<State>(name)) {
  std::lock_guard lock(ledger().mutex);
  ledger().live.insert(name);
}

Lifetime::~Lifetime() {
  if (state->dependents > 0) {
    misuse(std::string(state->name) + " is destroyed before an object that depends on it");
  }
  state->alive = false;
  for (const auto& parent : parents_) --parent->dependents;
  std::lock_guard lock(ledger().mutex);
  ledger().live.erase(ledger().live.find(state->name));
}

void Lifetime::depend_on(const std::shared_ptr<State>& parent) {
  if (!parent->alive) misuse(std::string(parent->name) + " is used after it is destroyed");
  ++parent->dependents;
  parents_.push_back(parent);
}

IHostMemory* make_host_memory(const std::string& bytes) { return new HostMemory(bytes); }

EXPORTED size_t tensorRtDoubleCount(const char* event) {
  std::lock_guard lock(ledger().mutex);
  return ledger().counts[event];
}

EXPORTED void tensorRtDoubleResetCounts() {
  std::lock_guard lock(ledger().mutex);
  ledger().counts.clear();
}

EXPORTED const char* tensorRtDoubleLiveObjects() {
  thread_local std::string text;
  std::lock_guard lock(ledger().mutex);
  text.clear();
  for (const auto& name : ledger().live) text += name + "\n";
  return text.c_str();
}

}  // namespace tensorrt_double
