#pragma once

#include <holdfast/checks/record/verify.hpp>
#include <holdfast/checks/trees.hpp>

namespace holdfast::checks::record {

/// Verifies a record in a checkout of its own commit, with its uncommitted patch if that was kept, after
/// running `setup` there. The user's tree is not touched.
report::Check verify_at_commit(const Context& context, ProjectTrees& trees, Spec spec, const Stored& stored,
                               const std::vector<std::string>& setup, const Echo& echo = {});

}  // namespace holdfast::checks::record
