#pragma once

#include <stdexcept>

namespace fftune::db {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace fftune::db
