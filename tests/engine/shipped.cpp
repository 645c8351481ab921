#include "tests/engine/shipped.hpp"

#include "db/database.hpp"
#include "engine/backend/architectures.hpp"
#include "engine/backend/installation.hpp"

namespace fftune::test {

std::vector<db::Result> shipped_results() {
  std::vector<db::Result> all;
  db::Database(private_directory() / "shipped.db", db::Access::immutable)
      .for_each_problem([&](const std::vector<db::Result>& results) {
        all.insert(all.end(), results.begin(), results.end());
      });
  return all;
}

DeviceInfo card_of(const db::Result& result) {
  const std::string& key = result.device;  // BACKEND:ARCH:NAME:MULTIPROCESSORS
  const size_t arch = key.find(':') + 1;
  const size_t name = key.find(':', arch) + 1;
  const size_t multiprocessors = key.rfind(':') + 1;
  DeviceInfo card = typical_device(key.substr(arch, name - arch - 1));
  card.name = key.substr(name, multiprocessors - name - 1);
  card.multiprocessors = std::stoi(key.substr(multiprocessors));
  add_architecture_facts(card);
  return card;
}

}  // namespace fftune::test
