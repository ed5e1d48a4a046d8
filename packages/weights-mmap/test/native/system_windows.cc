#include <windows.h>

#include "system.h"

/// Windows counts all of it against the commit limit.
const uint64_t kLargeSize = (uint64_t{4} << 30) + (1 << 20);

std::string pipeOrDevice() { return "NUL"; }

std::filesystem::path systemPath(const std::string& path) {
  const std::filesystem::path relative = std::u8string(path.begin(), path.end());
  return LR"(\\?\)" + (std::filesystem::current_path() / relative).make_preferred().native();
}

/// Wine's `GetProcessHandleCount` always says 0. Handles are small multiples of four.
size_t countHandles() {
  size_t count = 0;
  for (uintptr_t value = 4; value < 4096; value += 4) {
    DWORD flags = 0;
    count += GetHandleInformation(reinterpret_cast<HANDLE>(value), &flags) != 0;
  }
  return count;
}

size_t countMappings() {
  size_t count = 0;
  MEMORY_BASIC_INFORMATION region{};
  for (const char* next = nullptr; VirtualQuery(next, &region, sizeof region) != 0;
       next += region.RegionSize) {
    count += region.Type == MEM_MAPPED;
  }
  return count;
}
