#include "plan.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "operations.h"

namespace tensorrt_double {
namespace {

/// FNV-1a.
std::string checksum(std::string_view text) {
  uint32_t hash = 2166136261;
  for (unsigned char byte : text) hash = (hash ^ byte) * 16777619;
  return std::to_string(hash);
}

void write_shape(std::ostream& out, const Shape& shape) {
  out << ' ' << shape.size();
  for (int64_t size : shape) out << ' ' << size;
}

Shape read_shape(std::istream& in) {
  size_t rank = 0;
  in >> rank;
  Shape shape(std::min<size_t>(rank, Dims::MAX_DIMS));
  for (int64_t& size : shape) in >> size;
  return shape;
}

void read_line(std::istream& line, Plan& plan) {
  std::string keyword;
  std::string name;
  line >> keyword >> std::quoted(name);
  if (keyword == "input") {
    int dtype = 0;
    line >> dtype;
    plan.inputs.push_back(name);
    plan.types[name] = {static_cast<DataType>(dtype), read_shape(line)};
  } else if (keyword == "output") {
    plan.outputs.push_back(name);
  } else if (keyword == "host") {
    plan.on_host.insert(name);
  } else if (keyword == "vectorized") {
    plan.vectorized.insert(name);
  } else if (keyword == "profile") {
    plan.profiles.emplace_back();
  } else if (keyword == "range") {
    for (Shape& shape : plan.profiles.back()[name]) shape = read_shape(line);
  } else {
    Node& node = plan.nodes.emplace_back(keyword, name);
    while (line >> std::quoted(name)) node.inputs.push_back(name);
  }
}

bool is_valid(const Range& range, const Shape& declared) {
  const auto& [min, opt, max] = range;
  if (min.size() != declared.size() || is_dynamic(min) || !contains(range, opt)) return false;
  for (size_t axis = 0; axis < declared.size(); ++axis) {
    int64_t size = declared[axis];
    if (size != -1 && (min[axis] != size || max[axis] != size)) return false;
  }
  return true;
}

}  // namespace

Dims to_dims(const Shape& shape) {
  Dims dims{static_cast<int32_t>(shape.size()), {}};
  std::ranges::copy(shape, dims.d);
  return dims;
}

Shape to_shape(const Dims& dims) {
  if (dims.nbDims >= 0 && dims.nbDims <= Dims::MAX_DIMS) return {dims.d, dims.d + dims.nbDims};
  misuse("a shape has a rank of " + std::to_string(dims.nbDims));
  return {};
}

std::string describe(const Shape& shape) {
  std::string text;
  for (int64_t size : shape) text += (text.empty() ? "" : ",") + std::to_string(size);
  return "[" + text + "]";
}

bool is_dynamic(const Shape& shape) {
  return std::ranges::any_of(shape, [](int64_t size) { return size < 0; });
}

size_t Type::elements() const {
  size_t product = 1;
  for (int64_t size : shape) product *= size;
  return product;
}

size_t Type::element_bits() const {
  if (dtype == DataType::kINT64) return 64;
  if (dtype == DataType::kFLOAT || dtype == DataType::kINT32) return 32;
  if (dtype == DataType::kHALF || dtype == DataType::kBF16) return 16;
  return dtype == DataType::kINT4 || dtype == DataType::kFP4 ? 4 : 8;
}

bool contains(const Range& range, const Shape& shape) {
  const auto& [min, opt, max] = range;
  return std::ranges::equal(min, shape, std::less_equal()) &&
         std::ranges::equal(shape, max, std::less_equal());
}

bool Plan::is_input(const std::string& name) const { return std::ranges::count(inputs, name) > 0; }

bool Plan::is_output(const std::string& name) const {
  return std::ranges::count(outputs, name) > 0;
}

bool Plan::has(std::string_view operation) const {
  return std::ranges::count(nodes, operation, &Node::operation) > 0;
}

bool Plan::has_dynamic_inputs() const {
  return std::ranges::any_of(inputs, [&](auto& name) { return is_dynamic(types.at(name).shape); });
}

Range Plan::range(const std::string& input, size_t profile) const {
  const Shape& shape = types.at(input).shape;
  const Profile& ranges = profiles.at(profile);
  return ranges.contains(input) ? ranges.at(input) : Range{shape, shape, shape};
}

bool Plan::check_profiles() const {
  for (size_t profile = 0; profile < profiles.size(); ++profile) {
    for (const std::string& input : inputs) {
      if (is_valid(range(input, profile), types.at(input).shape)) continue;
      return fail("Profile " + std::to_string(profile) + " has no valid range for " + input + ".");
    }
  }
  return true;
}

std::string seal_prefix() {
  return std::string(kMagic) + std::to_string(NV_TENSORRT_VERSION) + " ";
}

std::string seal(const std::string& body) { return seal_prefix() + checksum(body) + "\n" + body; }

std::optional<std::string> unseal(std::string_view blob) {
  std::string body(blob.substr(blob.find('\n') + 1));
  if (blob == seal(body)) return body;
  if (!blob.starts_with(kMagic)) {
    fail("Serialization failed: the magic tag does not match.");
  } else if (!blob.starts_with(seal_prefix())) {
    fail("Serialization failed: the file is not compatible with this version of TensorRT.");
  } else {
    fail("Serialization failed: the checksum does not match.");
  }
  return std::nullopt;
}

std::string write_plan(const Plan& plan) {
  std::ostringstream out;
  for (const std::string& name : plan.inputs) {
    out << "input " << std::quoted(name) << ' ' << static_cast<int>(plan.types.at(name).dtype);
    write_shape(out, plan.types.at(name).shape);
    out << '\n';
  }
  for (const Node& node : plan.nodes) {
    out << node.operation << ' ' << std::quoted(node.output);
    for (const std::string& name : node.inputs) out << ' ' << std::quoted(name);
    out << '\n';
  }
  for (const std::string& name : plan.outputs) out << "output " << std::quoted(name) << '\n';
  for (const Profile& profile : plan.profiles) {
    out << "profile\n";
    for (const auto& [name, range] : profile) {
      out << "range " << std::quoted(name);
      for (const Shape& shape : range) write_shape(out, shape);
      out << '\n';
    }
  }
  return out.str();
}

std::optional<Plan> read_plan(const std::string& body) {
  Plan plan;
  std::istringstream lines(body);
  for (std::string text; std::getline(lines, text);) {
    std::istringstream line(text);
    read_line(line, plan);
  }
  if (plan.profiles.empty()) plan.profiles.emplace_back();
  if (!infer_types(plan.nodes, plan.types) || !plan.check_profiles()) return std::nullopt;
  return plan;
}

}  // namespace tensorrt_double
