#include "engine/merge.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace jscan {
namespace {

/// The piece of source behind a copied node.
using Source = std::tuple<const ir::Graph*, std::uint16_t, ir::Op>;

Source source_of(ir::Node node) { return {&node.graph(), node.data().origin, node.op()}; }

/// An inlined accessor makes several nodes of one instruction, and a subroutine has one offset in all its copies.
using Place = std::pair<int, ir::Id>;

Place place_of(ir::Node node) { return {node.offset(), node.block().id()}; }

class Copies {
 public:
  void add_report(const Rule& rule, ir::Node node) {
    reported_[{&rule, source_of(node)}].insert(place_of(node));
    if (!counted_.insert(&node.graph()).second) return;
    for (const ir::Node one : node.graph().nodes()) {
      if (one.is_copied() && !one.is_dead()) live_[source_of(one)].insert(place_of(one));
    }
  }

  bool is_in_all(const Rule& rule, ir::Node node) {
    return reported_[{&rule, source_of(node)}].size() >= live_[source_of(node)].size();
  }
  bool is_first(const Rule& rule, ir::Node node) { return taken_.insert({&rule, source_of(node)}).second; }

 private:
  std::set<const ir::Graph*> counted_;
  std::map<Source, std::set<Place>> live_;
  std::map<std::pair<const Rule*, Source>, std::set<Place>> reported_;
  std::set<std::pair<const Rule*, Source>> taken_;
};

const Class& class_of(const Finding& finding) { return *finding.parts.front().declared_class; }

// Field initialisers are copied into each constructor, so on one line all constructors count as one.
std::pair<std::string_view, std::string_view> method_of(const Finding& finding) {
  const Part* method = finding.part(Part::Kind::kMethod);
  if (method == nullptr) return {};
  const bool is_shared = method->name == "<init>" && finding.location.line != 0 && finding.bytecode_offset >= 0;
  return {method->name, is_shared ? std::string_view() : method->descriptor};
}

auto identity_of(const Finding& finding) {
  // Without lines, only the offset tells two findings in a method apart.
  const int offset = finding.location.line == 0 ? finding.bytecode_offset : 0;
  return std::tuple(finding.location.line, finding.rule->id, class_of(finding).index(), method_of(finding),
                    std::string_view(finding.message), offset);
}

std::pair<const Method*, int> site_of(const Finding& finding) {
  const Part* method = finding.part(Part::Kind::kMethod);
  return {method != nullptr ? method->declared_method : nullptr, finding.bytecode_offset};
}

bool comes_before(const Finding* left, const Finding* right) {
  if (const int order = left->location.source_path.compare(right->location.source_path); order != 0) return order < 0;
  if (left->location.line != right->location.line) return left->location.line < right->location.line;
  return std::tuple(identity_of(*left), left->confidence) < std::tuple(identity_of(*right), right->confidence);
}

// `findings` are sorted. The one that stays counts the instructions that its repeats were at.
void drop_repeats(std::vector<Finding*>& findings) {
  Finding* kept = nullptr;
  std::set<std::pair<const Method*, int>> sites;
  std::erase_if(findings, [&](Finding* finding) {
    const bool is_repeat =
        kept != nullptr && kept->rule == finding->rule && identity_of(*kept) == identity_of(*finding);
    if (is_repeat) {
      sites.insert({site_of(*kept), site_of(*finding)});
      kept->sites = static_cast<int>(sites.size());
    } else {
      kept = finding;
      sites.clear();
    }
    return is_repeat;
  });
}

void drop_shared_by_variants(std::vector<Finding*>& findings) {
  const auto is_variant = [](const Finding* finding) { return finding->release != 0; };
  if (std::none_of(findings.begin(), findings.end(), is_variant)) return;
  const auto key_of = [](const Finding& finding) {
    return std::tuple(class_of(finding).source(), class_of(finding).name(), finding.rule, method_of(finding),
                      std::string_view(finding.message));
  };
  std::map<decltype(key_of(*findings.front())), int> lowest_release;
  for (const Finding* finding : findings) {
    int& lowest = lowest_release.try_emplace(key_of(*finding), finding->release).first->second;
    lowest = std::min(lowest, finding->release);
  }
  std::erase_if(findings, [&](const Finding* finding) { return lowest_release[key_of(*finding)] != finding->release; });
}

}  // namespace

std::vector<Sketch> finish_drafts(std::deque<DraftFinding>& drafts, Confidence lowest) {
  std::vector<Sketch> sketches;
  Copies copies;
  for (const DraftFinding& draft : drafts) {
    if (draft.node && draft.node->is_copied()) copies.add_report(*draft.sketch.rule, *draft.node);
  }
  for (DraftFinding& draft : drafts) {
    const Rule& rule = *draft.sketch.rule;
    if (draft.sketch.confidence > lowest) continue;
    if (draft.node && draft.node->is_copied()) {
      if (rule.claim == Claim::kAlways && !copies.is_in_all(rule, *draft.node)) continue;
      if (!copies.is_first(rule, *draft.node)) continue;
    }
    sketches.push_back(draft.finish());
  }
  drafts.clear();
  return sketches;
}

std::vector<Finding> merge_findings(std::vector<std::vector<Sketch>> sketches, Workers& workers) {
  std::vector<std::vector<Finding>> batches(sketches.size());
  workers.parallel_for(sketches.size(), [&](std::size_t i, unsigned /*worker*/) {
    batches[i].reserve(sketches[i].size());
    for (Sketch& sketch : std::exchange(sketches[i], {})) batches[i].push_back(std::move(sketch).spell_out());
  });
  std::vector<Finding*> order;
  for (std::vector<Finding>& batch : batches) {
    for (Finding& finding : batch) order.push_back(&finding);
  }
  std::stable_sort(order.begin(), order.end(), comes_before);
  drop_repeats(order);
  drop_shared_by_variants(order);

  std::vector<Finding> merged;
  merged.reserve(order.size());
  for (Finding* finding : order) merged.push_back(std::move(*finding));
  return merged;
}

}  // namespace jscan
