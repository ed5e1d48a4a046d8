// The names of errors, which the build takes from cuda.h. These work before cuInit.
#include <algorithm>
#include <cctype>

#include "../call.h"

namespace {

struct ErrorTexts {
  ErrorTexts() {
#define ERROR_NAMED(name) add(name, #name);
#include "error_names.inc"
  }

  void add(CUresult error, const std::string& name) {
    std::string words = error == CUDA_SUCCESS ? "no error" : name.substr(sizeof "CUDA_ERROR");
    std::ranges::transform(words, words.begin(),
                           [](char c) { return c == '_' ? ' ' : std::tolower(c); });
    names[error] = name;
    descriptions[error] = words;
  }

  std::map<CUresult, std::string> names, descriptions;
};

CUresult look_up(const std::map<CUresult, std::string>& texts, CUresult error, const char** text) {
  *text = texts.contains(error) ? texts.at(error).c_str() : nullptr;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

CUresult cuGetErrorName(CUresult error, const char** name) {
  return look_up(cuda_double::global<ErrorTexts>().names, error, name);
}

CUresult cuGetErrorString(CUresult error, const char** description) {
  return look_up(cuda_double::global<ErrorTexts>().descriptions, error, description);
}
