// Where this copy of fftune lies. A build tree and an installation are laid out alike, and either
// may be moved as a whole.
#pragma once

#include <filesystem>

namespace fftune {

/// lib/, which holds the public libraries.
std::filesystem::path library_directory();

/// lib/fftune/, which holds the back ends and the tuner's worker.
inline std::filesystem::path private_directory() { return library_directory() / "fftune"; }

}  // namespace fftune
