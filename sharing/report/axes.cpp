#include "sharing/report/axes.hpp"

#include <cmath>

namespace fftune::sharing {
namespace {

constexpr double plot_left = 62;
constexpr double plot_right = Axes::width - 16;
constexpr double plot_top = 12;
constexpr double plot_bottom = Axes::height - 46;
constexpr double most_intervals = 6;

}  // namespace

double Scale::fraction(double value) const {
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

Scale linear_scale(double low, double high, std::string_view unit) {
  const double least_step = (high - low) / most_intervals;
  const double decade = std::pow(10, std::floor(std::log10(least_step)));
  double step = 10 * decade;
  for (const double multiple : {5, 2, 1}) {
    if (multiple * decade >= least_step) step = multiple * decade;
  }
  const double first = std::floor(low / step + 1e-9);
  const int intervals = static_cast<int>(std::ceil(high / step - 1e-9) - first);
  Scale scale{first * step, (first + intervals) * step};
  for (int i = 0; i <= intervals; ++i) {
    const double value = (first + i) * step;
    scale.ticks.emplace_back(value, fmt::format("{:g}{}", value, unit));
  }
  return scale;
}

Scale doubling_scale(double low, double high, std::string_view unit) {
  const int first = static_cast<int>(std::floor(std::log2(low)));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log2(high))));
  const int step = 1 + (last - first) / 9;
  const double margin = 0.025 * (last - first);
  Scale scale{std::exp2(first - margin), std::exp2(last + margin), true};
  for (int power = first; power <= last; power += step) {
    scale.ticks.emplace_back(std::exp2(power), binary_number(std::exp2(power)).append(unit));
  }
  return scale;
}

std::string binary_number(double value) {
  const char* suffix = "";
  for (const char* next : {"Ki", "Mi", "Gi"}) {
    if (value < 1024) break;
    value /= 1024;
    suffix = next;
  }
  return fmt::format("{:g}{}", value < 10 ? std::round(value * 100) / 100 : std::round(value),
                     suffix);
}

double Axes::x(double value) const {
  return std::lerp(plot_left, plot_right, across.fraction(value));
}

double Axes::y(double value) const { return std::lerp(plot_bottom, plot_top, up.fraction(value)); }

Markup Axes::level(double value) const {
  return markup(R"(<path class="level" d="M{} {:.1f}H{}"/>)", plot_left, y(value), plot_right);
}

Markup Axes::svg(std::string_view x_title, std::string_view y_title, const Markup& marks) const {
  Markup frame;
  for (const auto& [value, label] : up.ticks) {
    frame += markup(
        R"(<path class="grid" d="M{} {:.1f}H{}"/><text class="end" x="{}" y="{:.1f}">{}</text>)",
        plot_left, y(value), plot_right, plot_left - 8, y(value) + 4, label);
  }
  for (const auto& [value, label] : across.ticks) {
    frame +=
        markup(R"(<path class="axis" d="M{0:.1f} {1}v5"/><text x="{0:.1f}" y="{2}">{3}</text>)",
               x(value), plot_bottom, plot_bottom + 19, label);
  }
  frame += markup(R"(<path class="axis" d="M{} {}H{}"/><text x="{}" y="{}">{}</text>)", plot_left,
                  plot_bottom, plot_right, (plot_left + plot_right) / 2, height - 6, x_title);
  frame += markup(R"svg(<text transform="translate(13 {}) rotate(-90)">{}</text>)svg",
                  (plot_top + plot_bottom) / 2, y_title);
  return markup(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{} by {}">{}{}</svg>)", width,
                height, y_title, x_title, frame, marks);
}

}  // namespace fftune::sharing
