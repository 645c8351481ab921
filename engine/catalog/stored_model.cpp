#include "engine/catalog/stored_model.hpp"

#include <fmt/core.h>

#include "base/lru_cache.hpp"
#include "engine/catalog/catalog.hpp"
#include "engine/catalog/length_stream.hpp"
#include "engine/log/log.hpp"
#include "fftune/error.hpp"

namespace fftune {
namespace {

constexpr size_t models_kept = 16;

}  // namespace

std::vector<StoredModel> usable_models(std::vector<db::Result> records) {
  // Parsing takes longer than a whole lookup, and a busy database is read again for every plan.
  static auto* const parsed = new LruCache<Model>(models_kept);
  std::vector<StoredModel> usable;
  for (db::Result& record : records) {
    const std::string id = record.id();
    try {
      Model model =
          *parsed->get(id, [&] { return std::make_shared<Model>(parse_model(record.recipe)); });
      usable.push_back({std::move(record), id, std::move(model)});
    } catch (const Error& error) {
      FFTUNE_LOG(tuning, "passed over model {}: {}", id, error.what());
    }
  }
  return usable;
}

Calibrated with_first_model(const DeviceInfo& device, const std::vector<StoredModel>& ranked) {
  if (ranked.empty()) return {device};
  Calibrated result{with_model(device, ranked.front().model), ranked.front().record};
  result.device.model = ranked.front().id;
  return result;
}

Calibrated calibrated(const DeviceInfo& device) {
  if (is_pinned()) return {device};
  using Models = std::vector<StoredModel>;
  static auto* const known = new LruCache<Models>(models_kept);
  const auto read = [&] {
    return std::make_shared<Models>(
        usable_models(catalog::results(device.key(), model_key, model_key)));
  };
  const std::optional<std::string> stamp = catalog::stamp();
  return with_first_model(device, *(stamp ? known->get(device.key() + *stamp, read) : read()));
}

std::string model_summary(const db::Result& record) {
  const auto best = static_cast<double>(std::max<int64_t>(record.copy_ns, 1));
  return fmt::format(
      "from {} timings; on held-out passes its times are off by {:.1f}%, and its favourites are "
      "{:.1f}% above the best",
      record.timed_batch, 100 * record.error / (1 - record.error),
      100 * (static_cast<double>(record.time_ns) / best - 1));
}

}  // namespace fftune
