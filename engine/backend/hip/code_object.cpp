#include "engine/backend/hip/code_object.hpp"

#include <elf.h>

#include <cstring>
#include <nlohmann/json.hpp>

namespace fftune::hip {
namespace {

constexpr unsigned metadata_note = 32;

template <class Record>
Record read_at(std::string_view file, size_t offset) {
  if (offset > file.size() || file.size() - offset < sizeof(Record)) {
    throw Error(Errc::compile, "the code object is truncated");
  }
  Record record;
  std::memcpy(&record, file.data() + offset, sizeof record);
  return record;
}

size_t padded(size_t size) { return (size + 3) / 4 * 4; }

}  // namespace

Resources read_resources(std::string_view code_object) {
  const auto header = read_at<Elf64_Ehdr>(code_object, 0);
  for (size_t i = 0; i < header.e_shnum; ++i) {
    const auto section = read_at<Elf64_Shdr>(code_object, header.e_shoff + i * header.e_shentsize);
    if (section.sh_type != SHT_NOTE) continue;
    for (size_t at = section.sh_offset; at < section.sh_offset + section.sh_size;) {
      const auto note = read_at<Elf64_Nhdr>(code_object, at);
      const size_t description = at + sizeof note + padded(note.n_namesz);
      at = description + padded(note.n_descsz);
      if (note.n_type != metadata_note) continue;
      const auto metadata =
          nlohmann::json::from_msgpack(code_object.substr(description, note.n_descsz));
      const nlohmann::json& kernel = metadata.at("amdhsa.kernels").at(0);
      return {kernel.at(".vgpr_count"), kernel.at(".group_segment_fixed_size"),
              kernel.at(".private_segment_fixed_size")};
    }
  }
  throw Error(Errc::compile, "the code object has no metadata");
}

}  // namespace fftune::hip
