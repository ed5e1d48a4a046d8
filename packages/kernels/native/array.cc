#include "tensorport/kernels/array.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace tensorport::kernels {
namespace {

struct ElementInfo {
  const char* name;
  int64_t width;
};

/// In the order of `Element`.
constexpr std::array<ElementInfo, 8> kElements = {{{"float32", 4},
                                                   {"bfloat16", 2},
                                                   {"int32", 4},
                                                   {"int16", 2},
                                                   {"int8", 1},
                                                   {"uint8", 1},
                                                   {"bool", 1},
                                                   {"another dtype", 0}}};

std::string describe(Integers leading, Integers trailing = {}) {
  std::string text;
  for (const Integers sizes : {leading, trailing}) {
    for (const int64_t size : sizes) {
      text.append(text.empty() ? "" : ", ").append(std::to_string(size));
    }
  }
  return "[" + text + "]";
}

}  // namespace

const char* nameOf(Element element) { return kElements[static_cast<size_t>(element)].name; }

int64_t widthOf(Element element) { return kElements[static_cast<size_t>(element)].width; }

void requireElement(const char* name, const Array& array, Element element) {
  if (array.element != element) {
    throw std::invalid_argument(
        std::string(name) + " is missing, or has the wrong type: it must be " + nameOf(element));
  }
}

void requireArray(const char* name, const Array& array, Element element, Integers leading,
                  std::initializer_list<int64_t> trailing) {
  requireElement(name, array, element);
  const bool fits =
      array.rank() == leading.size() + trailing.size() &&
      std::equal(leading.begin(), leading.end(), array.shape.begin()) &&
      std::equal(trailing.begin(), trailing.end(), array.shape.subspan(leading.size()).begin());
  if (!fits) {
    throw std::invalid_argument(std::string(name) + " must be " +
                                describe(leading, {trailing.begin(), trailing.size()}) +
                                ", but is " + describe(array.shape));
  }
}

}  // namespace tensorport::kernels
