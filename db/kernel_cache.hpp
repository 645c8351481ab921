// Compiled kernels on disk, one file each: DIRECTORY/kernels/KEY.kernel.
//
// A file holds the digest of its key and payload, then the payload. It appears by rename, so any
// number of processes on any file system share a cache without locks, and a damaged file is a miss.
// Kernels are code, so the directory must belong to the user and be writable by nobody else.
// When the files outgrow the limit, those that were used longest ago are removed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace fftune::db {

class KernelCache {
 public:
  static constexpr std::uintmax_t default_limit = 256 << 20;

  explicit KernelCache(const std::filesystem::path& directory,
                       std::uintmax_t limit = default_limit);

  /// A key is a digest.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& payload) const;

 private:
  void require_private() const;
  void evict() const;

  std::filesystem::path directory_;
  std::uintmax_t limit_;
};

}  // namespace fftune::db
