#pragma once

// Copies, each ordered after the work that uses its memory. Any thread may queue one.

#include <cstddef>
#include <memory>
#include <span>

#include "device.h"

namespace tensorport::cuda {

using StreamPtr = std::shared_ptr<Stream>;

void zero(const StreamPtr& stream, const Region& target);
void copy(const StreamPtr& stream, const Region& source, const Region& target);

/// Directly between pinned memory, from `byteOffset` on, and the device.
void copyFromPinned(const StreamPtr& stream, Pinned& source, size_t byteOffset,
                    const Region& target);
void copyToPinned(const StreamPtr& stream, const Region& source, Pinned& target, size_t byteOffset);

/// Takes all of `source` into pinned chunks before it returns, and never waits for the device.
void upload(const StreamPtr& stream, std::span<const std::byte> source, const Region& target);

/// Like `upload`, but blocks until it is done, and so needs only a few chunks.
void uploadAndWait(const StreamPtr& stream, std::span<const std::byte> source,
                   const Region& target);

/// Blocks until `target` is full.
void download(const StreamPtr& stream, const Region& source, std::span<std::byte> target);

}  // namespace tensorport::cuda
