#pragma once

#include <filesystem>
#include <string>

namespace fftune::sharing {

/// One HTML page about the database and the snapshots in FFTUNE_SYSTEM_DB. It has no scripts and
/// loads nothing. It opens connections of its own, so any thread may call it.
std::string report_html(const std::filesystem::path& database);

}  // namespace fftune::sharing
