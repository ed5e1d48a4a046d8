#include <napi.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bindings.h"
#include "file.h"
#include "tensorport/submit.h"
#include "watch.h"

namespace tensorport::weights {
namespace {

/// Enough to hold most headers, which then need no second job.
constexpr size_t kHeadBytes = size_t{32} << 10;

/// A file in memory.
struct Loaded {
  Region region;
  /// Null for a copy.
  std::shared_ptr<Watch> watch;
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

using WatchHandle = Napi::External<std::shared_ptr<Watch>>;

/// A view keeps its file's descriptor until it is collected, and V8 collects only when memory
/// grows. At this price in bytes it starts after some dozens of files, however small they are.
constexpr int64_t kDescriptorBytes = int64_t{1} << 20;

WatchHandle handleOf(Napi::Env env, const std::shared_ptr<Watch>& watch) {
  const auto finalize = [](Napi::Env owner, std::shared_ptr<Watch>* held) {
    delete held;
    Napi::MemoryManagement::AdjustExternalMemory(owner, -kDescriptorBytes);
  };
  Napi::MemoryManagement::AdjustExternalMemory(env, kDescriptorBytes);
  return WatchHandle::New(env, new std::shared_ptr(watch), finalize);
}

Loaded load(std::unique_ptr<File> file, bool isCopy) {
  HostMemory head(std::min<uint64_t>(file->size(), kHeadBytes));
  file->read(head.bytes());
  if (isCopy) {
    HostMemory memory(file->size());
    file->read(memory.bytes());
    if (file->hasChanged()) throw Error(kBadFile, "it changed while it was being read");
    return {.region = Region::owning(std::move(memory)), .watch = nullptr, .head = std::move(head)};
  }
  const auto mapping = std::make_shared<WatchedMapping>(std::move(file));
  return {.region = {.owner = mapping, .bytes = mapping->bytes()},
          .watch = mapping->watch(),
          .head = std::move(head)};
}

Napi::Value describe(Napi::Env env, Opened opened) {
  auto result = Napi::Object::New(env);
  result.Set("identity", opened.identity);
  if (opened.loaded) {
    auto& [region, watch, head] = *opened.loaded;
    const size_t byteLength = region.bytes.size();
    auto memory = Napi::Object::New(env);
    memory.Set("byteLength", byteLength);
    memory.Set("head", handOver(env, std::move(head)));
    if (watch) memory.Set("watch", handleOf(env, watch));
    // A mapping costs no memory of the process's own. With no size it also ends within `release`,
    // so that its file can be deleted at once.
    memory.Set("handle", handlesOf(env).add(std::make_shared<Region>(std::move(region)),
                                            watch ? 0 : byteLength));
    result.Set("memory", memory);
  }
  return result;
}

Napi::Value openFile(const Napi::CallbackInfo& info) {
  const size_t copyBelow = toSize(info[2]);
  auto work = [path = toString(info[0]), known = toString(info[1]), copyBelow] {
    auto file = std::make_unique<File>(path);
    const bool isCopy = file->size() < copyBelow;
    // A copy has no watch to tell later that it is out of date.
    Opened opened{.identity = isCopy ? file->revision() + " copied" : file->identity() + " mapped"};
    if (opened.identity != known) {
      opened.loaded = load(std::move(file), isCopy);
    }
    return opened;
  };
  // A long read gets a thread of its own, so that other files need not wait for it.
  Lane own;
  return submit(info.Env(), copyBelow > 0 ? own : mappingLane(), std::move(work), describe);
}

const std::shared_ptr<Watch>& watchIn(Napi::Value handle) {
  return *handle.As<WatchHandle>().Data();
}

Napi::Value hasChanged(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), watchIn(info[0])->hasChanged());
}

Napi::Value restoreHandler(const Napi::CallbackInfo& /*info*/) {
  guardAgain();
  return {};
}

Napi::Value allocateBlank(const Napi::CallbackInfo& info) {
  const size_t byteLength = toSize(info[0]);
  checkFitsInMemory("a model", byteLength);
  const std::shared_ptr<Mapping> blank = Mapping::blank(byteLength);
  auto region = std::make_shared<Region>(Region{.owner = blank, .bytes = blank->bytes()});
  return handlesOf(info.Env()).add(std::move(region), byteLength);
}

/// The target is still zeros, so what is a hole in the file takes no memory.
void readPiece(const File& file, uint64_t offset, std::span<std::byte> target) {
  constexpr size_t kSmallestHole = size_t{1} << 20;
  const size_t hole =
      target.size() < kSmallestHole ? 0 : std::min<uint64_t>(file.holeAt(offset), target.size());
  file.read(target.subspan(hole), offset + hole);
}

/// It reads the file and not its mapping, whose pages would be faulted in and count as resident.
Napi::Value readPieces(const Napi::CallbackInfo& info) {
  static auto* const lanes = new std::array<Lane, 4>;
  auto work = [mapped = *argument<Region>(info, 0), watch = watchIn(info[1]),
               target = *argument<Region>(info, 2), numbers = toIntegers(info[3])] {
    for (size_t at = 0; at + 3 <= numbers.size(); at += 3) {
      checkRange(numbers[at], numbers[at + 2], mapped.bytes.size());
      readPiece(watch->file(), numbers[at], target.slice(numbers[at + 1], numbers[at + 2]).bytes);
    }
  };
  return submit(info.Env(), lanes->at(toSize(info[4])), std::move(work));
}

Napi::Value spillRange(const Napi::CallbackInfo& info) {
  static auto* const lane = new Lane;
  auto work = [range = rangeIn(info), folder = toString(info[3])] {
    return spill(range.bytes, folder);
  };
  return submit(info.Env(), *lane, std::move(work),
                [](Napi::Env env, bool isMoved) { return Napi::Boolean::New(env, isMoved); });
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
  Environment::define<hasChanged>(exports, "hasChanged");
  Environment::define<restoreHandler>(exports, "restoreHandler");
  Environment::define<allocateBlank>(exports, "allocateBlank");
  Environment::define<readPieces>(exports, "readPieces");
  Environment::define<spillRange>(exports, "spill");
  Environment::define<advise<prefetch>>(exports, "prefetch");
  Environment::define<advise<evict>>(exports, "evict");
}

}  // namespace tensorport::weights
