#pragma once

#include "engine/distributed/team.hpp"

namespace fftune::distributed {

/// The sub-plans of the members in this process, with what they send and receive, as Graphviz.
std::string graphviz(const std::string& title, const Team& team, const std::vector<Share>& shares);

}  // namespace fftune::distributed
