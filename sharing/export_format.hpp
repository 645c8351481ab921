// An export is one JSON document:
//
//   {"format":"fftune-results","version":1,"results":[
//   RESULT,
//   RESULT
//   ]}
//
// with a result a line (see result_json.hpp), in the order of device, family, problem and id. It
// holds nothing but the set of results, so equal sets give equal bytes. A reader accepts any layout
// and order. A new field needs a new version, and every release reads all earlier versions.
#pragma once

#include <iosfwd>

#include "sharing/records.hpp"

namespace fftune::sharing {

inline constexpr int export_version = 1;

/// Writes the valid results of the database.
Findings write_export(const std::filesystem::path& database, std::ostream& text);

/// Holds one record at a time. Throws Errc::invalid_argument, perhaps after results have been
/// taken, if the text is no export, is cut short or passes a limit. `name` stands in messages.
void read_export(std::istream& text, const std::string& name, Findings& findings,
                 const TakeResult& take);

}  // namespace fftune::sharing
