// The transform that candidates are checked against. It shares no code with the generator: radix 2,
// and Bluestein's convolution for every other length, on the CPU in a higher precision.
#pragma once

#include <complex>
#include <vector>

namespace fftune {

/// The forward DFT, in place, on all cores. Real is double or long double.
template <class Real>
void reference_dft(std::vector<std::complex<Real>>& x);

}  // namespace fftune
