// Whether a challenger has really beaten the holder, from samples taken in turns.
#pragma once

#include <cstddef>
#include <vector>

namespace fftune {

/// `samples[entrant][round]`. Entrant 0 holds the title. It loses it to the entrant with the lowest
/// median ratio to it, if that is below 1 by more than twice its standard error and by half a
/// percent.
size_t contest_winner(const std::vector<std::vector<double>>& samples);

/// False if most samples of some entrant took far longer than its fastest, as they do when another
/// process is given slices of the device's time. A few slow samples do not move a median.
bool is_steady(const std::vector<std::vector<double>>& samples);

}  // namespace fftune
