#include "tests/support/sandbox.hpp"

#include <fstream>
#include <sstream>

#include "engine/backend/installation.hpp"
#include "engine/backend/registry.hpp"

namespace fftune::test {
namespace {

void assign(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

}  // namespace

Variable::Variable(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) before_ = before;
  assign(name_, value);
}

Variable::~Variable() { assign(name_, before_); }

std::string Sandbox::write(const std::string& name, const std::string& contents) const {
  std::ofstream(directory / name, std::ios::binary) << contents;
  return directory / name;
}

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::filesystem::path build_directory() { return library_directory().parent_path(); }

Device& device() { return runtime(selected_backend()).current(); }

bool on_gpu() { return selected_backend() != "host"; }

}  // namespace fftune::test
