// Elementwise steps: one alone, or the chain that fuse.ts makes of several.

#include <array>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "elements/blocks.h"
#include "elements/formula.h"
#include "elements/tasks.h"
#include "steps/primitives/arguments.h"
#include "steps/step.h"

namespace tensorport::cpu {
namespace {

using Term = FormulaBuilder::Term;

/// fuse.ts keeps to this.
constexpr size_t kMaxChainOperands = 16;

/// Whether a block in row-major order would take one element from each of many cache lines.
bool isTransposed(const View& x) {
  constexpr int64_t kCachedCount = 4096;
  int64_t innermost = 1;
  bool hasDenseAxis = false;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (x.shape[axis] == 1) continue;
    if (x.strides[axis] == 0) return false;
    innermost = std::abs(x.strides[axis]);
    hasDenseAxis = hasDenseAxis || innermost == 1;
  }
  return hasDenseAxis && innermost > kGroup && x.count() > kCachedCount;
}

/// One run of a formula over a step's values, which it borrows. Tasks share it.
class BlockRun {
 public:
  BlockRun(const Formula& formula, const Call& call) : formula_(formula), call_(call) {
    for (size_t at = 0; at < call.operands.size(); ++at) {
      isDense_[at] = call.operand(at).isDense();
      if (!isDense_[at]) strides_[stridedCount_++] = call.operand(at).strides;
    }
    shape_ = call.result().shape;
    mergeAxes(shape_, {strides_.data(), stridedCount_});
  }

  void run() const {
    const Blocks blocks(shape_, formula_.capacity(stridedCount_));
    const int64_t cost = formula_.cost() + 2 * static_cast<int64_t>(stridedCount_);
    inParallel(call_.threads, blocks.count(), blocks.largest() * cost,
               [&](int64_t first, int64_t end) { runBlocks(blocks, first, end); });
  }

 private:
  /// What a strided operand's register holds. A scalar or a bias is the same for the next block.
  struct Held {
    int64_t offset;
    int64_t count;
  };

  void runBlocks(const Blocks& blocks, int64_t first, int64_t end) const {
    Formula::Workspace workspace;
    Formula::Slots slots;
    formula_.prepare(workspace, blocks.largest(), stridedCount_, slots);
    std::array<Held, kMaxChainOperands> held{};
    const size_t output = call_.operands.size();
    for (int64_t index = first; index < end; ++index) {
      const Blocks::Block block = blocks[index];
      for (size_t at = 0, strided = 0; at < output; ++at) {
        const View& x = call_.operand(at);
        if (isDense_[at]) {
          slots[at] = x.data + block.first * widthOf(x.dtype);
          continue;
        }
        std::byte* spare = slots[formula_.slotCount() + strided];
        slots[at] = load(blocks, block, x, strides_[strided], spare, held[strided]);
        ++strided;
      }
      slots[output] = call_.result().data + block.first * widthOf(call_.result().dtype);
      formula_.run(slots, block.count);
    }
  }

  /// Where a block of `x` lies densely: in `x` itself, or else in `spare`.
  static std::byte* load(const Blocks& blocks, const Blocks::Block& block, const View& x,
                         const Dims& strides, std::byte* spare, Held& held) {
    const int64_t offset = blocks.offsetOf(block, strides);
    if (offset == held.offset && block.count <= held.count) return spare;
    std::byte* source = x.data + offset * widthOf(x.dtype);
    Box box;
    blocks.describe(block, strides, 1, box);
    if (box.isRun()) return source;
    box.copy(widthOf(x.dtype), source, spare);
    held = {offset, block.count};
    return spare;
  }

  const Formula& formula_;
  const Call& call_;
  Dims shape_;
  std::array<bool, kMaxChainOperands> isDense_{};
  /// Of the operands that are not dense, along the axes of `shape_`.
  std::array<Dims, kMaxChainOperands> strides_;
  size_t stridedCount_ = 0;
};

/// Gives the result of a chain from the terms of its operands.
using Describe = Term (*)(const Definition&, FormulaBuilder&, std::vector<Term>&);

class Chain final : public Step {
 public:
  Chain(const Definition& definition, Describe describe) {
    require(definition.operands.size() <= kMaxChainOperands, "it has too many operands");
    definition.requireCounts(definition.operands.size(), 1);
    FormulaBuilder builder(definition.operands, definition.instructionSet);
    std::vector<Term> terms;
    terms.reserve(definition.operands.size());
    for (size_t at = 0; at < definition.operands.size(); ++at) terms.push_back(builder.input(at));
    const Term result = describe(definition, builder, terms);
    dtype_ = result.dtype;
    formula_ = builder.finish(result);
  }

  void plan(Planning& planning) const override {
    if (planning.operands.empty()) planning.requireResult(0, dtype_, planning.result().shape);
    for (size_t at = 0; at < planning.operands.size(); ++at) {
      planning.requireResult(0, dtype_, planning.operand(at).shape);
      if (isTransposed(planning.operand(at))) planning.makeDense(at);
      planning.mayOverwrite(at);
    }
    planning.stateWork(workOf(planning.result().count(), formula_.cost()));
  }

  void run(const Call& call) const override { BlockRun(formula_, call).run(); }

 private:
  Formula formula_;
  DType dtype_;
};

Term applyNamed(const Attribute& name, FormulaBuilder& builder, std::span<const Term> operands) {
  const auto operation = operationNamed(name.text());
  if (!operation) name.refuse("an elementwise operation");
  return builder.apply(*operation, operands);
}

Term describeElementwise(const Definition& definition, FormulaBuilder& builder,
                         std::vector<Term>& terms) {
  return applyNamed(definition.attributes["name"], builder, terms);
}

Term describeConvert(const Definition& definition, FormulaBuilder& builder,
                     std::vector<Term>& terms) {
  definition.requireCounts(1, 1);
  return builder.convert(terms[0], definition.results[0]);
}

Term describeBitcast(const Definition& definition, FormulaBuilder& builder,
                     std::vector<Term>& terms) {
  return builder.bitcast(terms[0], definition.results[0]);
}

Term describeLink(const Attribute& link, FormulaBuilder& builder, std::span<const Term> terms) {
  const std::string_view kind = link["kind"].text();
  const DType dtype = link["dtype"].dtype();
  if (kind == "literal") return builder.constant(dtype, elementOf(link["element"], dtype).data());
  std::vector<Term> operands;
  for (const int64_t position : link["operands"].integers()) {
    require(position >= 0 && position < std::ssize(terms), "a link's operand is out of range");
    operands.push_back(terms[position]);
  }
  if (kind == "elementwise") {
    const Term result = applyNamed(link["name"], builder, operands);
    require(result.dtype == dtype, "a link states the wrong dtype");
    return result;
  }
  require(operands.size() == 1, "a change of dtype takes one operand");
  return kind == "bitcast" ? builder.bitcast(operands[0], dtype)
                           : builder.convert(operands[0], dtype);
}

/// A link numbers the step's operands first, and then the links before it.
Term describeChain(const Definition& definition, FormulaBuilder& builder,
                   std::vector<Term>& terms) {
  for (const Attribute& link : definition.attributes["links"].items()) {
    terms.push_back(describeLink(link, builder, terms));
  }
  require(!terms.empty(), "it has no links");
  return terms.back();
}

template <Describe kDescribe>
std::unique_ptr<Step> makeChain(const Definition& definition) {
  return std::make_unique<Chain>(definition, kDescribe);
}

/// A bitcast that leaves each byte as it is.
class Reinterpretation final : public Step {
 public:
  void plan(Planning& planning) const override {
    planning.requireResult(0, planning.result().dtype, planning.operand(0).shape);
    planning.makeView(0, 0, planning.operand(0).strides, 0);
  }
};

/// A view must also be aligned, which a complex number is only as its parts are.
std::unique_ptr<Step> makeBitcast(const Definition& definition) {
  definition.requireCounts(1, 1);
  const DTypeInfo& from = infoOf(definition.operands[0]);
  const DTypeInfo& to = infoOf(definition.results[0]);
  const bool isView = from.bits == to.bits && to.bits >= 8 && to.kind != DTypeKind::kBool &&
                      from.kind != DTypeKind::kComplex;
  return isView ? std::make_unique<Reinterpretation>() : makeChain<describeBitcast>(definition);
}

const Registration kElementwise("elementwise", makeChain<describeElementwise>);
const Registration kConvert("convert", makeChain<describeConvert>);
const Registration kBitcast("bitcast", makeBitcast);
const Registration kChain("chain", makeChain<describeChain>);

}  // namespace
}  // namespace tensorport::cpu
