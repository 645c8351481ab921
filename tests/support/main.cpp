#include <gmock/gmock.h>

#include "tests/support/sandbox.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  setenv("FFTUNE_BACKEND", "host", 0);
  setenv("RC_PARAMS", "seed=1", 0);
  try {
    const fftune::test::Sandbox sandbox;
    return RUN_ALL_TESTS();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
