// Where databases and caches are: the environment first, then the XDG directories.
#pragma once

#include <filesystem>
#include <vector>

namespace fftune::db {

/// These throw if neither their variable nor a home directory is set.
std::filesystem::path database_path();
std::filesystem::path cache_directory();

/// Those in FFTUNE_SYSTEM_DB or, if that is unset, the one that a system-wide daemon has published.
std::vector<std::filesystem::path> snapshot_paths();

/// Where all users of a node leave their wanted problems, if it exists.
std::filesystem::path node_spool_directory();

}  // namespace fftune::db
