#include <sys/stat.h>

#include <fstream>
#include <iterator>

#include "system.h"

#ifdef __APPLE__
#include <libproc.h>
#include <unistd.h>
#endif

/// More than most machines have memory for.
const uint64_t kLargeSize = uint64_t{200} << 30;

std::string pipeOrDevice() {
  ::mkfifo("pipe", 0600);
  return "pipe";
}

std::filesystem::path systemPath(const std::string& path) { return path; }

size_t countHandles() { return std::distance(std::filesystem::directory_iterator("/dev/fd"), {}); }

size_t countMappings() {
  size_t count = 0;
#ifdef __APPLE__
  proc_regionwithpathinfo region{};
  uint64_t next = 0;
  while (proc_pidinfo(getpid(), PROC_PIDREGIONPATHINFO, next, &region, sizeof region) > 0) {
    count += region.prp_vip.vip_path[0] != '\0';
    next = region.prp_prinfo.pri_address + region.prp_prinfo.pri_size;
  }
#else
  std::ifstream regions("/proc/self/maps");
  for (std::string line; std::getline(regions, line);) {
    count += line.find('/') != std::string::npos;
  }
#endif
  return count;
}
