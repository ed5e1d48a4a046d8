#pragma once

// What the checks need from the system, written without the code that they check.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

/// The size of the sparse file, which is over 4 GiB.
extern const uint64_t kLargeSize;

/// The path of something that opens, and is neither a file nor a folder.
std::string pipeOrDevice();

/// Makes a UTF-8 path of any length, relative to the working folder, fit for the standard library.
std::filesystem::path systemPath(const std::string& path);

/// How many descriptors or handles this process holds.
size_t countHandles();

/// How many views of files this process holds.
size_t countMappings();
