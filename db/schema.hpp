#pragma once

#include <span>
#include <string_view>

#include "db/sqlite.hpp"

namespace fftune::db {

/// A kind of database file, and how each of its versions is made from the one before.
struct Schema {
  int application_id;
  std::span<const std::string_view> migrations;

  [[nodiscard]] int version() const { return static_cast<int>(migrations.size()); }
};

extern const Schema tuning_schema;

/// 0 for an empty file. Throws if the file is of another kind, or of a later version.
int stored_version(const Connection& connection, const Schema& schema);

/// Brings the file up to date, all at once or not at all.
void migrate(const Connection& connection, const Schema& schema);

}  // namespace fftune::db
