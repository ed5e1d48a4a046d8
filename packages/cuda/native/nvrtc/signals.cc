#include "signals.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include "tensorport/error.h"

namespace tensorport::cuda {
namespace {

sighandler_t readHandler(int number, sighandler_t /*wanted*/) {
  struct sigaction present{};
  return sigaction(number, nullptr, &present) == 0 ? present.sa_handler : SIG_ERR;
}

int readAction(int number, const struct sigaction* /*wanted*/, struct sigaction* present) {
  return sigaction(number, nullptr, present);
}

/// What a library gets in place of a function of the C library, or null.
void* substituteFor(std::string_view name) {
  if (name == "signal") {
    return reinterpret_cast<void*>(readHandler);
  }
  return name == "sigaction" ? reinterpret_cast<void*>(readAction) : nullptr;
}

/// Whether the loader has made a page read-only, having relocated all that is in it.
bool isSealed(uintptr_t pageEnd) {
  const auto isInside = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    const uintptr_t end = *static_cast<uintptr_t*>(data);
    for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const uintptr_t from = object->dlpi_addr + segment.p_vaddr;
      // The loader rounds both ends down.
      if (segment.p_type == PT_GNU_RELRO && from < end && end <= from + segment.p_memsz) {
        return 1;
      }
    }
    return 0;
  };
  return dl_iterate_phdr(isInside, &pageEnd) != 0;
}

void overwrite(uintptr_t slot, void* function) {
  const auto pageBytes = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const uintptr_t start = slot - (slot % pageBytes);
  if (mprotect(reinterpret_cast<void*>(start), pageBytes, PROT_READ | PROT_WRITE) != 0) {
    throw Error(kRuntimeNotFound, "it cannot be kept from replacing the handlers of signals");
  }
  *reinterpret_cast<void**>(slot) = function;
  if (isSealed(start + pageBytes)) {
    mprotect(reinterpret_cast<void*>(start), pageBytes, PROT_READ);
  }
}

}  // namespace

void keepFromSignals(void* library) {
  const link_map* object = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&object)) != 0) {
    throw Error(kRuntimeNotFound, dlerror());
  }
  // glibc has made the addresses among these absolute.
  std::map<Elf64_Sxword, uintptr_t> tags;
  for (const Elf64_Dyn* entry = object->l_ld; entry->d_tag != DT_NULL; ++entry) {
    tags[entry->d_tag] = entry->d_un.d_val;
  }
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(tags[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(tags[DT_STRTAB]);
  // The library reaches each function of another through a slot, which a relocation names.
  for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    const auto* first = reinterpret_cast<const Elf64_Rela*>(tags[table]);
    for (const Elf64_Rela& relocation : std::span(first, tags[size] / sizeof(Elf64_Rela))) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (void* substitute = substituteFor(names + symbol.st_name)) {
        overwrite(object->l_addr + relocation.r_offset, substitute);
      }
    }
  }
}

}  // namespace tensorport::cuda
