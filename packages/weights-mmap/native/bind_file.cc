#include <napi.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "bindings.h"
#include "file.h"
#include "tensorport/submit.h"

namespace tensorport::weights {
namespace {

/// Enough to hold most headers, which then need no second job.
constexpr size_t kHeadBytes = size_t{32} << 10;

/// A file in memory.
struct Loaded {
  Region region;
  bool isCopy;
  HostMemory head;
};

/// What a job found. It loads nothing for a file that JavaScript has already.
struct Opened {
  std::string identity;
  std::optional<Loaded> loaded;
};

/// It lasts as long as the process, because starting a thread takes longer than mapping a file.
Lane& mappingLane() {
  static auto* const lane = new Lane;
  return *lane;
}

Region readWhole(const File& file) {
  HostMemory memory(file.size());
  file.read(memory.bytes());
  return Region::owning(std::move(memory));
}

Region mapWhole(const File& file) {
  std::shared_ptr<Mapping> mapping = file.map();
  const std::span<std::byte> bytes = mapping->bytes();
  return {.owner = std::move(mapping), .bytes = bytes};
}

Loaded load(const File& file, bool isCopy) {
  HostMemory head(std::min<uint64_t>(file.size(), kHeadBytes));
  file.read(head.bytes());
  return {.region = isCopy ? readWhole(file) : mapWhole(file),
          .isCopy = isCopy,
          .head = std::move(head)};
}

Napi::Value describe(Napi::Env env, Opened opened) {
  auto result = Napi::Object::New(env);
  result.Set("identity", opened.identity);
  if (opened.loaded) {
    auto& [region, isCopy, head] = *opened.loaded;
    const size_t byteLength = region.bytes.size();
    auto memory = Napi::Object::New(env);
    memory.Set("byteLength", byteLength);
    memory.Set("isMapped", !isCopy);
    memory.Set("head", handOver(env, std::move(head)));
    // A mapping costs no memory of the process's own. With no size it also ends within `release`,
    // so that its file can be deleted at once.
    memory.Set("handle", handlesOf(env).add(std::make_shared<Region>(std::move(region)),
                                            isCopy ? byteLength : 0));
    result.Set("memory", memory);
  }
  return result;
}

Napi::Value openFile(const Napi::CallbackInfo& info) {
  const size_t copyBelow = toSize(info[2]);
  auto work = [path = toString(info[0]), known = toString(info[1]), copyBelow] {
    const File file(path);
    const bool isCopy = file.size() < copyBelow;
    Opened opened{.identity = file.identity() + (isCopy ? " copied" : " mapped")};
    if (opened.identity != known) {
      opened.loaded = load(file, isCopy);
    }
    return opened;
  };
  // A long read gets a thread of its own, so that other files need not wait for it.
  Lane own;
  return submit(info.Env(), copyBelow > 0 ? own : mappingLane(), std::move(work), describe);
}

/// Gives the system a hint about a range. That takes time in step with its length.
template <auto kHint>
Napi::Value advise(const Napi::CallbackInfo& info) {
  static auto* const lane = new Lane;
  return submit(info.Env(), *lane, [range = rangeIn(info)] { kHint(range.bytes); });
}

}  // namespace

void bindFile(Napi::Object exports) {
  Environment::define<openFile>(exports, "openFile");
  Environment::define<advise<prefetch>>(exports, "prefetch");
  Environment::define<advise<evict>>(exports, "evict");
}

}  // namespace tensorport::weights
