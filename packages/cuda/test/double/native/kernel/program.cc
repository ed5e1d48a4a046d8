#include "program.h"

#include <dlfcn.h>
#include <elf.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "../call.h"

namespace cuda_double {
namespace {

/// The driver is given no size. A cubin ends with one of its two tables of headers.
size_t image_size(const void* image) {
  if (!is_cubin(image)) return std::strlen(static_cast<const char*>(image));
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  return std::max(header.e_shoff + size_t{header.e_shnum} * header.e_shentsize,
                  header.e_phoff + size_t{header.e_phnum} * header.e_phentsize);
}

std::string own_folder() {
  Dl_info library;
  dladdr(reinterpret_cast<void*>(&own_folder), &library);
  std::string path = library.dli_fname;
  return path.substr(0, path.rfind('/'));
}

void run_script(std::string script, std::string argument) {
  Unlocked unlocked;
  std::string shell = "/bin/sh";
  char* arguments[] = {shell.data(), script.data(), argument.data(), nullptr};
  pid_t child = 0;
  if (posix_spawn(&child, shell.c_str(), nullptr, nullptr, arguments, environ) != 0) return;
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

}  // namespace

bool is_cubin(const void* image) {
  return std::strncmp(static_cast<const char*>(image), ELFMAG, SELFMAG) == 0;
}

std::string image_key(const void* image) {
  std::string_view bytes(static_cast<const char*>(image), image_size(image));
  return std::to_string(std::hash<std::string_view>()(bytes));
}

const Program* load_program(const void* image) {
  std::string stem = own_folder() + "/kernels/" + image_key(image);
  if (!exists(stem + ".cc")) return nullptr;
  if (!exists(stem + ".so")) run_script(own_folder() + "/include/kernel/compile.sh", stem);
  void* library = dlopen((stem + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    reject(CUDA_ERROR_NOT_SUPPORTED,
           "the double cannot run this kernel: see " + stem + ".log (" + dlerror() + ")");
  }
  return static_cast<const Program*>(dlsym(library, "cuda_double_program"));
}

}  // namespace cuda_double
