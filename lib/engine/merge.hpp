// Makes one finding of those that are about one piece of source.
#pragma once

#include <deque>
#include <vector>

#include "engine/draft_finding.hpp"
#include "support/workers.hpp"

namespace jscan {

/// Takes the drafts of one class that are confident enough, and whose claim holds across the copies of their node.
std::vector<Sketch> finish_drafts(std::deque<DraftFinding>& drafts, Confidence lowest);

/// Sorts, and drops the repeats: within a line, across constructors, and across the variants of a multi-release jar.
std::vector<Finding> merge_findings(std::vector<std::vector<Sketch>> sketches, Workers& workers);

}  // namespace jscan
