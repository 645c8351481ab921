// A real 2D round trip, from problems given as values. The inverse plan normalises.
#include <algorithm>
#include <cmath>
#include <fftune/fftune.hpp>
#include <numeric>
#include <vector>

int main() {
  constexpr int rows = 24;
  constexpr int columns = 30;
  fftune::Problem problem{fftune::Type::r2c, fftune::Precision::f64, {rows, columns}};
  const fftune::Plan forward(problem);
  problem.type = fftune::Type::c2r;
  const fftune::Plan inverse(problem, {.scale = 1.0 / (rows * columns)});

  std::vector<double> before(rows * columns);
  std::vector<double> after(rows * columns);
  std::iota(before.begin(), before.end(), 0);
  fftune::Buffer image(fftune::input_bytes(forward.problem()));
  const fftune::Buffer spectrum(fftune::output_bytes(forward.problem()));
  image.upload(before.data());
  forward.execute(image.data(), spectrum.data());
  inverse.execute(spectrum.data(), image.data());
  image.download(after.data());

  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-10; };
  return std::ranges::equal(before, after, near) ? 0 : 1;
}
