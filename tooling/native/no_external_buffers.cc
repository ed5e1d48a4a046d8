// Given to the loader as LD_AUDIT, this has Node refuse addons an external buffer, as Electron
// does.
//
// LD_PRELOAD cannot do that, since a program's own symbols come before any library's.

#include <link.h>

#include <cstdint>
#include <string_view>

namespace {

/// Returns `napi_no_external_buffers_allowed`, whatever its arguments.
int refuse() { return 22; }

}  // namespace

extern "C" {

unsigned la_version(unsigned version) { return version; }

unsigned la_objopen(link_map* /*map*/, Lmid_t /*space*/, uintptr_t* /*cookie*/) {
  return LA_FLG_BINDFROM | LA_FLG_BINDTO;
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/, uintptr_t* /*from*/,
                       uintptr_t* /*to*/, unsigned* /*flags*/, const char* name) {
  const bool isRefused = std::string_view(name).starts_with("napi_create_external_") &&
                         std::string_view(name).ends_with("buffer");
  return isRefused ? reinterpret_cast<uintptr_t>(&refuse) : symbol->st_value;
}
}
