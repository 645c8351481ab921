#include "tuner/worker.hpp"

int main() { fftune::serve_tuner(); }
