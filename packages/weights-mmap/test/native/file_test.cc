// Checks either half of file.h. It writes into the working folder, which must be empty. Each
// argument is another spelling of that folder, and ends in a separator.

#include "file.h"

#include <chrono>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

#include "system.h"
#include "tensorport/error.h"

#define EXPECT(condition) expect(condition, "line " + std::to_string(__LINE__) + ": " #condition)

namespace tensorport::weights {
namespace {

namespace fs = std::filesystem;

void expect(bool holds, const std::string& claim) {
  if (!holds) throw std::logic_error(claim);
}

void write(const std::string& path, const std::string& text, uint64_t offset = 0) {
  std::ofstream stream(systemPath(path), std::ios::binary);
  stream.seekp(static_cast<std::streamoff>(offset)) << text << std::flush;
  EXPECT(stream.good());
}

std::string textOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string mapText(const std::string& path) { return textOf(File(path).map()->bytes()); }

std::string readText(const File& file, size_t length) {
  std::vector<std::byte> bytes(length);
  file.read(bytes);
  return textOf(bytes);
}

/// The code and message of what `call` throws. The message must be a clause.
template <typename Call>
std::string failureOf(Call call) {
  try {
    call();
  } catch (const Error& error) {
    const std::string message = error.what();
    EXPECT(!message.empty() && message.find_last_not_of(". \r\n") == message.size() - 1);
    return error.code().name + (": " + message);
  }
  return "no failure";
}

std::string refusalOf(const std::string& path) {
  return failureOf([&] { const File file(path); });
}

void readsAndMapsEveryByte() {
  // Long enough to take more than one read on Windows.
  std::string text(17'000'001, '\0');
  for (size_t index = 0; index < text.size(); ++index) text[index] = static_cast<char>(index % 251);
  write("bytes", text);
  const File file("bytes");
  EXPECT(file.size() == text.size());
  EXPECT(readText(file, text.size()) == text);
  EXPECT(readText(file, 5) == text.substr(0, 5));
  const auto mapping = file.map();
  EXPECT(reinterpret_cast<uintptr_t>(mapping->bytes().data()) % 4096 == 0);
  prefetch(mapping->bytes().subspan(4097));
  EXPECT(textOf(mapping->bytes()) == text);
}

void opensUnicodePaths() {
  write("größe 重み 🦙.bin", "unicode");
  EXPECT(mapText("größe 重み 🦙.bin") == "unicode");
}

void opensLongPaths() {
  std::string folder;
  while (folder.size() < 500) {
    folder += std::string(100, 'x');
    fs::create_directory(systemPath(folder));
    folder += '/';
  }
  write(folder + "é", "long");
  EXPECT(mapText(folder + "é") == "long");
  EXPECT(mapText(folder + "../" + std::string(100, 'x') + "/./é") == "long");
}

void givesOneFileOneIdentity(const std::vector<std::string>& folders) {
  write("one", "same");
  write("twin", "same");
  fs::create_directory("inner");
  fs::create_hard_link("one", "link");
  const std::string identity = File("one").identity();
  EXPECT(File("./inner/..//one").identity() == identity);
  EXPECT(File("link").identity() == identity);
  EXPECT(File("twin").identity() != identity);
  EXPECT(!folders.empty());
  for (const std::string& folder : folders) {
    expect(File(folder + "one").identity() == identity, "the same file in " + folder);
  }
}

void tellsAReplacedFileApart() {
  const auto time = fs::file_time_type::clock::now() - std::chrono::hours(1);
  write("current", "old");
  write("next", "new");
  fs::last_write_time("current", time);
  fs::last_write_time("next", time);
  const File old("current");
  const auto mapping = old.map();
  // Windows lets a mapped file be renamed, but lets nothing be renamed over it.
  fs::rename("current", "previous");
  fs::rename("next", "current");
  EXPECT(File("current").identity() != old.identity());
  EXPECT(mapText("current") == "new");
  EXPECT(textOf(mapping->bytes()) == "old");
}

void tellsARewrittenFileApart() {
  const auto time = fs::file_time_type::clock::now() - std::chrono::hours(1);
  write("rewritten", "old");
  fs::last_write_time("rewritten", time);
  const File old("rewritten");
  write("rewritten", "new");
  EXPECT(File("rewritten").identity() != old.identity());
  write("rewritten", "longer");
  fs::last_write_time("rewritten", time);
  EXPECT(File("rewritten").identity() != old.identity());
}

void readsFromAnOffset() {
  write("offset", "abcdef");
  const auto blank = Mapping::blank(4);
  File("offset").read(blank->bytes().first(3), 2);
  EXPECT(textOf(blank->bytes()) == std::string("cde\0", 4));
}

void noticesAChangeButNoRename() {
  write("watched", "old");
  fs::last_write_time("watched", fs::file_time_type::clock::now() - std::chrono::hours(1));
  File file("watched");
  fs::rename("watched", "moved");
  EXPECT(!file.hasChanged());
  write("moved", "new");
  EXPECT(file.hasChanged());
}

void keepsWritesPrivate() {
  write("private", "abc");
  {
    const File file("private");
    const auto mapping = file.map();
    mapping->bytes()[0] = std::byte{'X'};
    EXPECT(textOf(mapping->bytes()) == "Xbc");
    EXPECT(textOf(file.map()->bytes()) == "abc");
  }
  std::ifstream stream("private");
  EXPECT(std::string(std::istreambuf_iterator(stream), {}) == "abc");
}

void keepsAMappingPastItsFile() {
  write("outlived", "still here");
  const auto mapping = File("outlived").map();
  EXPECT(textOf(mapping->bytes()) == "still here");
}

void letsAnOpenFileBeDeleted() {
  write("deleted", "gone");
  const File file("deleted");
  EXPECT(fs::remove("deleted"));
  EXPECT(readText(file, 4) == "gone");
}

void opensAnEmptyFile() {
  write("empty", "");
  const File file("empty");
  EXPECT(file.size() == 0);
  EXPECT(readText(file, 0).empty());
  const auto mapping = file.map();
  prefetch(mapping->bytes());
  EXPECT(mapping->bytes().empty());
}

void mapsALargeFile() {
  write("large", "end", kLargeSize - 3);
  const File file("large");
  EXPECT(file.size() == kLargeSize);
  const auto mapping = file.map();
  EXPECT(mapping->bytes().size() == kLargeSize);
  EXPECT(textOf(mapping->bytes().last(3)) == "end");
  EXPECT(mapping->bytes()[(kLargeSize - 3) & UINT32_MAX] == std::byte{0});
}

void refusesWhatIsNoFile() {
  write("plain", "abc");
  EXPECT(refusalOf("missing").starts_with("NOT_FOUND: "));
  EXPECT(refusalOf("missing/inside").starts_with("NOT_FOUND: "));
  EXPECT(refusalOf("plain/inside").starts_with("NOT_FOUND: "));
  EXPECT(refusalOf("").starts_with("NOT_FOUND: "));
  EXPECT(refusalOf(".") == "BAD_FILE: Is a directory");
  EXPECT(refusalOf(pipeOrDevice()) == "BAD_FILE: it is a pipe or a device, not a file");
  EXPECT(refusalOf({"plain\0x", 7}) == "INVALID_ARGUMENT: the path holds a NUL character");
}

void refusesToReadPastTheEnd() {
  write("short", "abc");
  EXPECT(failureOf([] { readText(File("short"), 4); }) == "BAD_FILE: it ended after 3 of 4 bytes");
}

void leavesNothingBehind() {
  write("rounds", "abc");
  const size_t handles = countHandles();
  const size_t mappings = countMappings();
  {
    const File file("rounds");
    const auto mapping = file.map();
    EXPECT(countHandles() == handles + 1);
    EXPECT(countMappings() == mappings + 1);
  }
  for (int round = 0; round < 1000; ++round) {
    EXPECT(mapText("rounds") == "abc");
    EXPECT(refusalOf(".").starts_with("BAD_FILE"));
  }
  EXPECT(countHandles() == handles);
  EXPECT(countMappings() == mappings);
}

bool passesAll(const std::vector<std::string>& folders) {
  bool hasPassed = true;
  const auto check = [&](const char* name, auto body) {
    try {
      body();
      std::cout << "ok: " << name << std::endl;
    } catch (const std::exception& error) {
      std::cout << "FAILED: " << name << ": " << error.what() << std::endl;
      hasPassed = false;
    }
  };
  check("reads and maps every byte", readsAndMapsEveryByte);
  check("opens Unicode paths", opensUnicodePaths);
  check("opens long paths", opensLongPaths);
  check("gives one file one identity", [&] { givesOneFileOneIdentity(folders); });
  check("tells a replaced file apart", tellsAReplacedFileApart);
  check("tells a rewritten file apart", tellsARewrittenFileApart);
  check("reads from an offset", readsFromAnOffset);
  check("notices a change, but no rename", noticesAChangeButNoRename);
  check("keeps writes private", keepsWritesPrivate);
  check("keeps a mapping past its file", keepsAMappingPastItsFile);
  check("lets an open file be deleted", letsAnOpenFileBeDeleted);
  check("opens an empty file", opensAnEmptyFile);
  check("maps a large file", mapsALargeFile);
  check("refuses what is no file", refusesWhatIsNoFile);
  check("refuses to read past the end", refusesToReadPastTheEnd);
  check("leaves nothing behind", leavesNothingBehind);
  return hasPassed;
}

}  // namespace
}  // namespace tensorport::weights

int main(int count, char** arguments) {
  if (!tensorport::weights::passesAll({arguments + 1, arguments + count})) return 1;
  std::cout << "all passed" << std::endl;
}
