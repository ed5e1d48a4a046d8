#pragma once

#include <exception>
#include <new>
#include <stdexcept>
#include <string>

namespace tensorport {

/// The values of `ErrorCode` in errors.ts that native code reports.
struct ErrorCode {
  const char* name;
};

inline constexpr ErrorCode kInvalidArgument{"INVALID_ARGUMENT"};
inline constexpr ErrorCode kDisposed{"DISPOSED"};
inline constexpr ErrorCode kNotFound{"NOT_FOUND"};
inline constexpr ErrorCode kBadFile{"BAD_FILE"};
inline constexpr ErrorCode kLimitExceeded{"LIMIT_EXCEEDED"};
inline constexpr ErrorCode kUnsupported{"UNSUPPORTED"};
inline constexpr ErrorCode kCompileFailed{"COMPILE_FAILED"};
inline constexpr ErrorCode kIncompatibleArtifact{"INCOMPATIBLE_ARTIFACT"};
inline constexpr ErrorCode kOutOfMemory{"OUT_OF_MEMORY"};
inline constexpr ErrorCode kRuntimeNotFound{"RUNTIME_NOT_FOUND"};
inline constexpr ErrorCode kNoDevice{"NO_DEVICE"};
inline constexpr ErrorCode kDeviceError{"DEVICE_ERROR"};
inline constexpr ErrorCode kInternal{"INTERNAL"};

/// Reaches JavaScript as a `TensorportError`. It holds nothing of Node's, so any thread may throw
/// it.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& detail) : std::runtime_error(detail), code_(code) {}

  /// Gives a code to whatever was thrown.
  static Error from(const std::exception_ptr& thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      return error;
    } catch (const std::bad_alloc&) {
      return {kOutOfMemory, "the process ran out of memory."};
    } catch (const std::exception& error) {
      return {kInternal, error.what()};
    } catch (...) {
      return {kInternal, "native code threw an exception of an unknown type."};
    }
  }

  [[nodiscard]] ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace tensorport
