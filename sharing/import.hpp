#pragma once

#include "sharing/records.hpp"

namespace fftune::sharing {

enum class OnInvalid { refuse_all, skip };

struct Imported {
  Findings findings;
  bool merged = false;
  std::int64_t added = 0;  ///< Results that were new.
};

/// Merges all the files, exports or databases, into the database, or none of them.
Imported import_files(const std::filesystem::path& database, const std::vector<std::string>& files,
                      OnInvalid on_invalid);

}  // namespace fftune::sharing
