#include "db/paths.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstdlib>

#include "db/error.hpp"

namespace fftune::db {
namespace {

constexpr const char* node_snapshot = "/var/lib/fftune/snapshot.db";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::filesystem::path locate(const char* own, const char* xdg, const char* under_home,
                             const char* name) {
  if (!variable(own).empty()) return variable(own);
  if (variable(xdg).starts_with('/')) return std::filesystem::path(variable(xdg)) / name;
  if (variable("HOME").empty()) throw Error(std::string("neither HOME nor ") + own + " is set");
  return std::filesystem::path(variable("HOME")) / under_home / name;
}

}  // namespace

std::filesystem::path database_path() {
  return locate("FFTUNE_DB", "XDG_DATA_HOME", ".local/share", "fftune/tuning.db");
}

std::filesystem::path cache_directory() {
  return locate("FFTUNE_CACHE_DIR", "XDG_CACHE_HOME", ".cache", "fftune");
}

std::vector<std::filesystem::path> snapshot_paths() {
  std::vector<std::filesystem::path> paths;
  if (std::error_code absent; std::getenv("FFTUNE_SYSTEM_DB") == nullptr &&
                              std::filesystem::exists(node_snapshot, absent)) {
    paths.emplace_back(node_snapshot);
  }
  std::vector<std::string> listed;
  for (std::string& path :
       boost::split(listed, variable("FFTUNE_SYSTEM_DB"), boost::is_any_of(":"))) {
    if (!path.empty()) paths.emplace_back(std::move(path));
  }
  return paths;
}

std::filesystem::path node_spool_directory() {
  const std::string own = variable("FFTUNE_WANTED_DIR");
  return own.empty() ? "/run/fftune/wanted" : own;
}

}  // namespace fftune::db
