// The frame of a plot: two scales, their ticks and their titles.
#pragma once

#include <vector>

#include "sharing/report/markup.hpp"

namespace fftune::sharing {

struct Scale {
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::vector<std::pair<double, std::string>> ticks{};

  /// From 0 at `low` to 1 at `high`.
  [[nodiscard]] double fraction(double value) const;
};

/// Reaches from a round number at or below `low` to one at or above `high`.
Scale linear_scale(double low, double high, std::string_view unit);
/// Has ticks at powers of two, written with Ki and Mi.
Scale doubling_scale(double low, double high, std::string_view unit);

/// Such as 512, 4Ki or 16Mi.
std::string binary_number(double value);

struct Axes {
  static constexpr double width = 600;
  static constexpr double height = 330;

  Scale across;
  Scale up;

  [[nodiscard]] double x(double value) const;
  [[nodiscard]] double y(double value) const;
  /// A dashed line across the plot.
  [[nodiscard]] Markup level(double value) const;
  [[nodiscard]] Markup svg(std::string_view x_title, std::string_view y_title,
                           const Markup& marks) const;
};

}  // namespace fftune::sharing
