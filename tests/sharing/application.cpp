// Plans each of its arguments, as an application would, and prints where the recipe came from.
#include <array>
#include <cstdio>

#include "fftune/fftune.hpp"

int main(int argc, char** argv) {
  constexpr std::array sources{"tuned", "nearest", "default"};
  try {
    for (int i = 1; i < argc; ++i) {
      std::puts(sources.at(static_cast<size_t>(fftune::Plan(argv[i]).source())));
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
