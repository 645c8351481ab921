#include "db/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

namespace fftune::db {
namespace {

std::string uri(const std::filesystem::path& path, Access access) {
  std::string text = "file://";
  for (const char c : std::filesystem::absolute(path).string()) {
    text += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02X}", static_cast<int>(c))
                                             : std::string(1, c);
  }
  return access == Access::immutable ? text + "?immutable=1" : text;
}

// A reader opens for writing where it may, since only then can SQLite roll back the journal of a
// writer that was killed.
int open_flags(Access access) {
  if (access == Access::immutable) return SQLITE_OPEN_READONLY;
  return SQLITE_OPEN_READWRITE | (access == Access::create ? SQLITE_OPEN_CREATE : 0);
}

}  // namespace

Connection::Connection(std::filesystem::path path, Access access, int wait_milliseconds)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
  if (access == Access::create && path_.has_parent_path()) {
    std::error_code failure;
    std::filesystem::create_directories(path_.parent_path(), failure);
    if (failure) throw Error(fmt::format("database {}: {}", path_.string(), failure.message()));
  }
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(uri(path_, access).c_str(), &opened,
                                     open_flags(access) | SQLITE_OPEN_URI, nullptr);
  handle_.reset(opened);
  check(result);
  set_wait(wait_milliseconds);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  // In a file from elsewhere, a view could pose as a table and never end.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

void Connection::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  throw Error(fmt::format("database {}: {}", path_.string(), sqlite3_errmsg(handle_.get())));
}

void Connection::execute(const std::string& sql) const {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Connection::set_wait(int milliseconds) const {
  sqlite3_busy_timeout(handle_.get(), milliseconds);
}

int Connection::changes() const { return sqlite3_changes(handle_.get()); }

std::int64_t Connection::integer(std::string_view sql) const {
  Statement statement(*this, sql);
  return statement.step() ? statement.integer(0) : 0;
}

Statement::Statement(const Connection& connection, std::string_view sql)
    : connection_(&connection), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  connection.check(sqlite3_prepare_v2(connection.handle_.get(), sql.data(),
                                      static_cast<int>(sql.size()), &prepared, nullptr));
  handle_.reset(prepared);
}

void Statement::reset() { sqlite3_reset(handle_.get()); }

void Statement::bind(int position, std::string_view value) {
  connection_->check(sqlite3_bind_text64(handle_.get(), position, value.empty() ? "" : value.data(),
                                         value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(int position, Blob value) {
  connection_->check(sqlite3_bind_blob64(handle_.get(), position, value.bytes.data(),
                                         value.bytes.size(), SQLITE_TRANSIENT));
}

void Statement::bind(int position, std::int64_t value) {
  connection_->check(sqlite3_bind_int64(handle_.get(), position, value));
}

void Statement::bind(int position, double value) {
  connection_->check(sqlite3_bind_double(handle_.get(), position, value));
}

bool Statement::step() {
  const int result = sqlite3_step(handle_.get());
  connection_->check(result);
  return result == SQLITE_ROW;
}

std::string Statement::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(handle_.get(), column));
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

double Statement::real(int column) const { return sqlite3_column_double(handle_.get(), column); }

Transaction::Transaction(const Connection& connection) : connection_(&connection) {
  connection.execute("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  try {
    if (connection_ != nullptr) connection_->execute("ROLLBACK");
  } catch (const Error&) {
    // SQLite has rolled back already, after the error that brought us here.
  }
}

void Transaction::commit() {
  connection_->execute("COMMIT");
  connection_ = nullptr;
}

}  // namespace fftune::db
