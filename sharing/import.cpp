#include "sharing/import.hpp"

#include "db/merge.hpp"

namespace fftune::sharing {

Imported import_files(const std::filesystem::path& database, const std::vector<std::string>& files,
                      OnInvalid on_invalid) {
  db::Database target(database, db::Access::create);
  db::Merge merge(target);
  const auto stage = [&](const auto& record) { merge.add(record); };
  Imported imported;
  for (const std::string& file : files) read_records(file, imported.findings, stage, stage);
  imported.merged = imported.findings.invalid == 0 || on_invalid == OnInvalid::skip;
  if (imported.merged) imported.added = merge.commit();
  return imported;
}

}  // namespace fftune::sharing
