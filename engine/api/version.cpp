#include "fftune/fftune.hpp"

const char* fftune::version() { return FFTUNE_VERSION; }
