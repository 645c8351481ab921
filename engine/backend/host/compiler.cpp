// Builds a kernel into a shared object with the system's C++ compiler.
#include <fstream>
#include <sstream>

#include "base/process.hpp"
#include "base/scratch_directory.hpp"
#include "engine/backend/backend.hpp"

namespace fftune::host {
namespace {

constexpr std::string_view shim = R"(struct HostThread {
  int thread, block;
  void* shared;
  void (*barrier)(HostThread*, int kind, int line);
  char* const* peers;
  bool awaited;
};
#define FFTUNE_KERNEL(...) static void
#define FFTUNE_OPERANDS(...) HostThread* self, __VA_ARGS__
#define FFTUNE_DEVICE static inline
#define FFTUNE_THREAD self->thread
#define FFTUNE_BLOCK self->block
#define FFTUNE_SHARED(name, bytes) char* const name = (char*)self->shared
#define FFTUNE_BARRIER() self->barrier(self, 0, __LINE__)
#define FFTUNE_LOADS_FIRST()
#define FFTUNE_CLUSTER(blocks)
#define FFTUNE_CLUSTER_BARRIER() self->barrier(self, 1, __LINE__)
#define FFTUNE_CLUSTER_EXIT() self->barrier(self, 2, __LINE__)
#define FFTUNE_PEER(type, pointer, block) (const type*)self->peers[block]
template <class Real>
FFTUNE_DEVICE void sin_cos_pi(Real x, Real* sine, Real* cosine) {
  *sine = __builtin_sinl(x * 3.14159265358979323846264338L);
  *cosine = __builtin_cosl(x * 3.14159265358979323846264338L);
}
FFTUNE_DEVICE float magnitude(float x, float y) { return __builtin_hypotf(x, y); }
FFTUNE_DEVICE double magnitude(double x, double y) { return __builtin_hypot(x, y); }
FFTUNE_DEVICE double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
union half_bits { _Float16 value; unsigned short bits; };
FFTUNE_DEVICE float from_f16(unsigned short x) { half_bits h; h.bits = x; return h.value; }
FFTUNE_DEVICE unsigned short to_f16(float x) { half_bits h; h.value = x; return h.bits; }
FFTUNE_DEVICE void prefetch(const void* address) { (void)*(const volatile char*)address; }
#define await_previous_kernel() (self->awaited = true)
#define FFTUNE_ARGUMENTS(...) self, __VA_ARGS__
#define take_ticket(counter) ((*(counter))++)
#define announce(counter) (++*(counter), self->barrier(self, 4, __LINE__))
#define FFTUNE_AWAIT(counter, value) \
  do self->barrier(self, 3, __LINE__); while (*(counter) < (value))
#define read_once(address) (*(address))
#define write_once(address, ...) (*(address) = __VA_ARGS__)
struct HostArguments {
  const char* bytes;
  unsigned long size, used;
  template <class T>
  T next() {
    used = (used + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
    return used <= size ? *(const T*)(bytes + used - sizeof(T)) : T();
  }
};
struct HostCall {
  template <class... T>
  HostCall(const HostArguments& given, HostThread* self, void (*kernel)(HostThread*, T...), T... values) {
    if (given.used == given.size) kernel(self, values...);
  }
};
template <class... T>
static bool call_kernel(void (*kernel)(HostThread*, T...), HostArguments given, HostThread* self) {
  HostCall{given, self, kernel, given.next<T>()...};  // Braces keep the order.
  return given.used == given.size;
}
)";

/// What a GPU's compiler gives the caller's functions with no include. It would slow all the
/// others.
constexpr std::string_view callers_builtins = R"(#include <math.h>
template <class T>
static T atomicAdd(T* address, decltype(T()) value) {
  T old = *address, sum;
  do {
    sum = old + value;
  } while (!__atomic_compare_exchange(address, &old, &sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}
)";

std::string contents(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// Runs `c++`, and returns what it printed.
std::string run_compiler(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "c++");
  try {
    const Captured run = run_and_capture(arguments, Capture::output_and_errors);
    if (run.status.code != 0) throw Error(Errc::compile, "c++ failed: " + run.text);
    return run.text;
  } catch (const std::system_error& error) {
    throw Error(Errc::unavailable, "cannot run c++: " + error.code().message());
  }
}

class SystemCompiler final : public Compiler {
 public:
  SystemCompiler() : version_(run_compiler({"--version"})) {
    version_ = version_.substr(0, version_.find('\n'));
  }

  [[nodiscard]] std::string version() const override { return version_; }

  [[nodiscard]] std::string prelude() const override {
    return std::string(shim).append(common_prelude);
  }

  // Kernels are long and run briefly, so compile time matters more than their speed.
  [[nodiscard]] std::vector<std::string> options(const std::string& /*arch*/) const override {
    return {"-std=c++17", "-O0", "-w", "-pipe", "-fPIC", "-shared", "-fno-exceptions", "-nostdlib"};
  }

  [[nodiscard]] Binary compile(const KernelSource& source, const std::string& arch) const override {
    const ScratchDirectory scratch;
    std::ofstream(scratch / "kernel.cpp")
        << (source.has_callers_code ? callers_builtins : "") << prelude() << "namespace kernel {\n"
        << source.text << "}\nextern \"C\" bool " << source.name
        << "(const char* bytes, unsigned long size, HostThread* self) {\n"
        << "  return call_kernel(kernel::" << source.name << ", {bytes, size, 0}, self);\n}\n";
    std::vector<std::string> arguments = options(arch);
    if (source.runs_long) arguments.emplace_back("-O2");
    arguments.insert(arguments.end(),
                     {scratch / "kernel.cpp", "-o", scratch / "kernel.so", "-lgcc"});
    run_compiler(arguments);
    return {contents(scratch / "kernel.so"), {.shared_bytes = source.shared_bytes}};
  }

 private:
  std::string version_;
};

}  // namespace
}  // namespace fftune::host

fftune::Compiler* fftune_make_compiler() { return new fftune::host::SystemCompiler; }
