#include "api.h"

#include <string>
#include <string_view>
#include <type_traits>

namespace tensorport::pjrt {
namespace {

ErrorCode codeFor(PJRT_Error_Code code, std::string_view message) {
  // XLA's CPU client reports a failed allocation during a run as INTERNAL.
  if (code == PJRT_Error_Code_RESOURCE_EXHAUSTED ||
      (code == PJRT_Error_Code_INTERNAL && message.find("Out of memory") != std::string::npos)) {
    return kOutOfMemory;
  }
  switch (code) {
    case PJRT_Error_Code_INVALID_ARGUMENT:
    case PJRT_Error_Code_OUT_OF_RANGE:
      return kInvalidArgument;
    case PJRT_Error_Code_NOT_FOUND:
      return kNotFound;
    case PJRT_Error_Code_UNIMPLEMENTED:
      return kUnsupported;
    default:
      return kDeviceError;
  }
}

void discard(const PJRT_Api& table, PJRT_Error* error) {
  if (error != nullptr) {
    PJRT_Error_Destroy_Args args{.struct_size = sizeof(args), .error = error};
    table.PJRT_Error_Destroy(&args);
  }
}

template <typename Args>
void destroy(Api api, Api::Function<Args> function, std::type_identity_t<Args> args) noexcept {
  try {
    api.call(function, args);
  } catch (...) {  // NOLINT(bugprone-empty-catch): nobody can act on a failure to free.
  }
}

}  // namespace

void Api::check(PJRT_Error* error) const {
  if (error == nullptr) {
    return;
  }
  PJRT_Error_GetCode_Args code{
      .struct_size = sizeof(code), .error = error, .code = PJRT_Error_Code_UNKNOWN};
  discard(*table_, table_->PJRT_Error_GetCode(&code));
  PJRT_Error_Message_Args text{.struct_size = sizeof(text), .error = error};
  table_->PJRT_Error_Message(&text);
  const std::string message(text.message, text.message_size);
  discard(*table_, error);
  throw Error(codeFor(code.code, message), message);
}

void Api::await(PJRT_Event* event) const {
  if (const auto owned = own(*this, event)) {
    call(&PJRT_Api::PJRT_Event_Await, {.event = event});
  }
}

Error Api::missingFunction() const {
  const PJRT_Api_Version& version = table_->pjrt_api_version;
  return {kUnsupported, "the plugin, of PJRT API " + std::to_string(version.major_version) + "." +
                            std::to_string(version.minor_version) +
                            ", lacks a function that this call needs."};
}

void Destroy::operator()(PJRT_Buffer* buffer) const noexcept {
  destroy(api, &PJRT_Api::PJRT_Buffer_Destroy, {.buffer = buffer});
}

void Destroy::operator()(PJRT_Client* client) const noexcept {
  destroy(api, &PJRT_Api::PJRT_Client_Destroy, {.client = client});
}

void Destroy::operator()(PJRT_Event* event) const noexcept {
  destroy(api, &PJRT_Api::PJRT_Event_Destroy, {.event = event});
}

void Destroy::operator()(PJRT_Executable* executable) const noexcept {
  destroy(api, &PJRT_Api::PJRT_Executable_Destroy, {.executable = executable});
}

void Destroy::operator()(PJRT_LoadedExecutable* executable) const noexcept {
  destroy(api, &PJRT_Api::PJRT_LoadedExecutable_Destroy, {.executable = executable});
}

}  // namespace tensorport::pjrt
