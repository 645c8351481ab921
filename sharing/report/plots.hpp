// The four figures of a device. Each says so if it has nothing to show.
#pragma once

#include "sharing/report/markup.hpp"
#include "sharing/report/survey.hpp"

namespace fftune::sharing {

Markup gain_figure(const DeviceSurvey& device);
Markup bandwidth_figure(const DeviceSurvey& device);
Markup spread_figure(const DeviceSurvey& device);
Markup rejection_figure(const DeviceSurvey& device);

/// Of values in ascending order, of which there is at least one.
double quantile(const std::vector<double>& sorted, double fraction);

}  // namespace fftune::sharing
