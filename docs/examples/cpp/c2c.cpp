// A batch of complex transforms. With fftune::Buffer it runs on any back end.
#include <complex>
#include <fftune/fftune.hpp>
#include <iostream>
#include <vector>

int main() try {
  const fftune::Plan plan("c2c:f32:1024:b4:inplace");
  std::cout << plan.describe() << '\n';

  std::vector<std::complex<float>> values(4 * 1024, 1);
  fftune::Buffer data(fftune::input_bytes(plan.problem()));
  data.upload(values.data());
  plan.execute(data.data(), data.data());
  data.download(values.data());

  return values[3 * 1024] == 1024.0F && std::abs(values[1]) < 1e-3 ? 0 : 1;
} catch (const fftune::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
