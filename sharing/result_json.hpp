// The one JSON form of a result, in exports and between daemons. docs/database.md lists its fields.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "db/records.hpp"

namespace fftune::sharing {

inline constexpr size_t max_record_bytes = 512 << 10;
inline constexpr int max_record_depth = 8;

/// One line, the same for equal ids. The result must have no fault (see validation.hpp).
std::string result_to_json(const db::Result& result);

/// These return only a result that has no fault and matches its id. Otherwise they throw
/// Errc::invalid_argument, naming the record and the cause.
db::Result parse_result(std::string_view text);
/// The caller has limited the size and depth of the document that the record is part of.
db::Result result_from_json(const nlohmann::json& record);

/// How messages name a record.
std::string describe_record(std::string_view id, std::string_view problem);

}  // namespace fftune::sharing
