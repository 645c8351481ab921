#include "db/spool.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <charconv>
#include <map>
#include <mutex>
#include <random>
#include <sstream>
#include <utility>

#include "db/error.hpp"
#include "db/paths.hpp"

namespace fftune::db {
namespace {

constexpr size_t max_tallied_problems = 4096;
constexpr size_t max_spools_taken = 4096;
constexpr std::int64_t max_line_count = std::int64_t{1} << 40;
constexpr std::string_view taken_suffix = ".taken";

/// Opened without following a link or waiting for the other end of a pipe.
struct SpoolFile {
  SpoolFile(const std::filesystem::path& path, int flags)
      : descriptor(open(path.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666)),
        regular(descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {}
  SpoolFile(const SpoolFile&) = delete;
  SpoolFile& operator=(const SpoolFile&) = delete;
  ~SpoolFile() {
    if (descriptor >= 0) close(descriptor);
  }

  [[nodiscard]] bool is_at(const std::filesystem::path& path) const {
    struct stat now {};
    return lstat(path.c_str(), &now) == 0 && now.st_ino == status.st_ino;
  }

  struct stat status {};
  int descriptor;
  bool regular;
};

/// Writing past `ulimit -f` would end the application with SIGXFSZ.
bool file_size_limit_is_near() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < 2 * max_spool_bytes;
}

void append_line(const std::filesystem::path& path, const std::string& line, bool for_node) {
  if (path.empty()) return;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const SpoolFile file(path, O_WRONLY | O_APPEND | O_CREAT);
    if (!file.regular) return;
    if (for_node) {
      if (file.status.st_uid != geteuid() || file.status.st_nlink > 1) return;
      fchmod(file.descriptor, 0644);  // The daemon reads it, whatever the umask.
    }
    if (file.status.st_size + std::ssize(line) > max_spool_bytes) {
      if (file.is_at(path)) std::rename(path.c_str(), (path.string() + ".old").c_str());
      continue;
    }
    // If the file was taken meanwhile, its reader may have missed the line.
    if (write(file.descriptor, line.data(), line.size()) < 0 || file.is_at(path)) return;
  }
}

std::filesystem::path own_spool() {
  try {
    return spool_beside(database_path());
  } catch (const Error&) {
    return {};  // No home. Planning has warned of that.
  }
}

/// The plans of this process.
class Tally {
 public:
  void add(const std::string& device, const std::string& problem) {
    const std::lock_guard lock(mutex_);
    const pid_t process = getpid();
    if (std::exchange(process_, process) != process) counts_.clear();  // They are the parent's.
    if (counts_.size() > max_tallied_problems) write_all();
    Entry& entry =
        *counts_.try_emplace({own_spool(), node_spool_directory(), device + '\t' + problem}).first;
    if (std::has_single_bit(++entry.second.planned)) write_one(entry);
  }

  void finish() {
    if (process_ != getpid()) return;
    const std::lock_guard lock(mutex_);
    write_all();
  }

 private:
  struct Count {
    std::uint64_t planned = 0;
    std::uint64_t written = 0;
  };
  using Counts = std::map<std::tuple<std::string, std::string, std::string>, Count>;
  using Entry = Counts::value_type;

  static void write_one(Entry& entry) {
    const auto& [own, node, subject] = entry.first;
    Count& count = entry.second;
    const std::uint64_t fresh = count.planned - std::exchange(count.written, count.planned);
    if (fresh == 0 || file_size_limit_is_near()) return;
    const std::string line = fmt::format("{}\t{}\n", fresh, subject);
    std::error_code read_only;
    std::filesystem::create_directories(std::filesystem::path(own).parent_path(), read_only);
    append_line(own, line, false);
    append_line(fmt::format("{}/{}", node, geteuid()), line, true);
  }

  void write_all() {
    for (Entry& entry : counts_) write_one(entry);
    counts_.clear();
  }

  std::mutex mutex_;
  pid_t process_ = getpid();
  Counts counts_;
};

Tally& tally() {
  static Tally* const instance = [] {
    std::atexit([] { tally().finish(); });
    return new Tally;  // Never destroyed: a plan may be made after main().
  }();
  return *instance;
}

}  // namespace

void note_wanted(const std::string& device, const std::string& problem) noexcept {
  try {
    tally().add(device, problem);
  } catch (const std::exception&) {
    // A lost count must not cost the application its plan.
  }
}

std::filesystem::path spool_beside(const std::filesystem::path& database) {
  return std::filesystem::absolute(database).string() + ".wanted";
}

std::vector<std::filesystem::path> take_spools(const std::filesystem::path& directory,
                                               const std::string& prefix) {
  std::vector<std::filesystem::path> found;
  std::error_code failure;  // No directory, or a file that is not ours to take.
  for (const auto& entry : std::filesystem::directory_iterator(directory, failure)) {
    if (found.size() == max_spools_taken) break;
    if (entry.path().filename().string().starts_with(prefix) &&
        std::filesystem::is_regular_file(entry.symlink_status(failure))) {
      found.push_back(entry.path());
    }
  }
  std::vector<std::filesystem::path> taken;
  for (const std::filesystem::path& path : found) {
    std::filesystem::path stem = path;
    if (stem.extension() == taken_suffix) stem.replace_extension().replace_extension();
    const std::string name =
        fmt::format("{}.{:x}{}", stem.string(), std::random_device()(), taken_suffix);
    if (std::rename(path.c_str(), name.c_str()) == 0) taken.emplace_back(name);
  }
  return taken;
}

std::vector<Wanted> read_spool(const std::filesystem::path& path) {
  const SpoolFile file(path, O_RDONLY);
  if (!file.regular) return {};
  // Writers that race may each pass the limit by a line.
  std::string text(std::min<std::int64_t>(file.status.st_size, 2 * max_spool_bytes), '\0');
  text.resize(std::max<ssize_t>(read(file.descriptor, text.data(), text.size()), 0));
  text.resize(text.rfind('\n') + 1);  // An unfinished line could name another problem.
  std::vector<Wanted> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    const size_t first = line.find('\t');
    const size_t second = line.find('\t', first + 1);
    if (second == std::string::npos) continue;
    std::int64_t count = 0;
    const char* end = std::from_chars(line.data(), line.data() + first, count).ptr;
    if (end != line.data() + first || count < 1 || count > max_line_count) continue;
    lines.push_back({line.substr(first + 1, second - first - 1), line.substr(second + 1), count});
  }
  return lines;
}

}  // namespace fftune::db
