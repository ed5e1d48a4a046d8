// The double's plans: a few nodes over named tensors. src/plan.ts writes the same text.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "object.h"

namespace tensorrt_double {

/// -1 stands for a size that is not known yet.
using Shape = std::vector<int64_t>;

inline constexpr Dims kNoDims{-1, {}};

Dims to_dims(const Shape& shape);
Shape to_shape(const Dims& dims);
std::string describe(const Shape& shape);
bool is_dynamic(const Shape& shape);

struct Type {
  DataType dtype{};
  Shape shape;

  size_t elements() const;
  size_t element_bits() const;
  size_t bytes() const { return (elements() * element_bits() + 7) / 8; }
};

using Types = std::map<std::string, Type>;

struct Node {
  std::string operation;
  std::string output;
  std::vector<std::string> inputs;
};

/// Indexed by OptProfileSelector.
using Range = std::array<Shape, 3>;
using Profile = std::map<std::string, Range>;

bool contains(const Range& range, const Shape& shape);

struct Plan {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// Of every tensor, once `infer_types` has added the nodes' outputs.
  Types types;
  std::vector<Node> nodes;
  std::vector<Profile> profiles;
  std::set<std::string> on_host;
  std::set<std::string> vectorized;

  bool is_input(const std::string& name) const;
  bool is_output(const std::string& name) const;
  bool has(std::string_view operation) const;
  bool has_dynamic_inputs() const;

  /// An input that a profile leaves out has only its own shape.
  Range range(const std::string& input, size_t profile) const;

  /// Logs the first input for which a profile has no valid range.
  bool check_profiles() const;
};

inline constexpr std::string_view kMagic = "tensorrt-double ";

/// Adds a line with a checksum of `body` and the library's version.
std::string seal(const std::string& body);
/// Gives the body, or logs why `blob` is damaged or foreign.
std::optional<std::string> unseal(std::string_view blob);
/// The line that `seal` adds for this library, up to its checksum.
std::string seal_prefix();

std::string write_plan(const Plan& plan);
std::optional<Plan> read_plan(const std::string& body);

}  // namespace tensorrt_double
