// RAII over SQLite. Values reach a statement only as bound parameters.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "db/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace fftune::db {

enum class Access {
  create,     ///< Read and write, and make the file and its directory if need be.
  read,       ///< An existing file that others may be writing.
  immutable,  ///< A file that nobody changes: no locks and no writes.
};

struct Blob {
  std::string_view bytes;
};

class Connection;

class Statement {
 public:
  Statement(const Connection& connection, std::string_view sql);

  /// Starts the statement again with these parameters.
  template <class... Values>
  Statement& with(const Values&... values) {
    reset();
    [[maybe_unused]] int position = 0;
    (bind(++position, values), ...);
    return *this;
  }

  /// Moves to the next row, or runs a statement that has none.
  bool step();

  [[nodiscard]] std::string text(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;

 private:
  void reset();
  void bind(int position, std::string_view value);
  void bind(int position, Blob value);
  void bind(int position, std::int64_t value);
  void bind(int position, double value);

  const Connection* connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

class Connection {
 public:
  Connection(std::filesystem::path path, Access access, int wait_milliseconds);

  void execute(const std::string& sql) const;
  /// How long to wait for another process's lock.
  void set_wait(int milliseconds) const;
  /// The rows that the last statement changed.
  [[nodiscard]] int changes() const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  template <class... Values>
  [[nodiscard]] Statement query(std::string_view sql, const Values&... values) const {
    Statement statement(*this, sql);
    statement.with(values...);
    return statement;
  }

  template <class... Values>
  void run(std::string_view sql, const Values&... values) const {
    query(sql, values...).step();
  }

  /// The first column of the first row.
  [[nodiscard]] std::int64_t integer(std::string_view sql) const;

 private:
  friend class Statement;
  void check(int result) const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

/// Holds the write lock, and rolls back unless committed.
class Transaction {
 public:
  explicit Transaction(const Connection& connection);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  const Connection* connection_;
};

}  // namespace fftune::db
