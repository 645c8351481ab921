fftune_headers(db)
add_library(fftune_db STATIC
  database.cpp
  digest.cpp
  kernel_cache.cpp
  merge.cpp
  paths.cpp
  records.cpp
  scan.cpp
  schema.cpp
  spool.cpp
  sqlite.cpp
  wanted.cpp)
target_link_libraries(fftune_db
  PUBLIC fftune_db_headers fmt::fmt Boost::headers
  PRIVATE SQLite::SQLite3 OpenSSL::Crypto)
