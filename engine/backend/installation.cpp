#include "engine/backend/installation.hpp"

#include <dlfcn.h>
#include <link.h>

namespace fftune {
namespace {

// The engine is linked into libraries in lib/, programs in bin/ and the worker in lib/fftune/.
std::filesystem::path find_library_directory() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&library_directory), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool program = object->l_name[0] == '\0';
  auto directory =
      std::filesystem::canonical(program ? "/proc/self/exe" : object->l_name).parent_path();
  if (!program) return directory;
  return directory.filename() == "fftune" ? directory.parent_path()
                                          : directory.parent_path() / "lib";
}

}  // namespace

std::filesystem::path library_directory() {
  static const auto* const directory = new std::filesystem::path(find_library_directory());
  return *directory;
}

}  // namespace fftune
