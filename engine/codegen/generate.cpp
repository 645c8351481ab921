#include "engine/codegen/generate.hpp"

#include "engine/codegen/kernel_name.hpp"
#include "engine/codegen/stage_writer.hpp"
#include "engine/problem/integers.hpp"
#include "engine/problem/token.hpp"

namespace fftune {
namespace {

constexpr std::string_view arithmetic_source = R"(
struct alignas(2 * sizeof(real)) complex { real x, y; };
FFTUNE_DEVICE complex add(complex a, complex b) { return {a.x + b.x, a.y + b.y}; }
FFTUNE_DEVICE complex mul(complex a, complex b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
FFTUNE_DEVICE complex conjugate(complex a) { return {a.x, -a.y}; }
// exp(-2 pi i k partner / length), from the exponent nearest to zero.
template <class Integer, wide length>
FFTUNE_DEVICE complex root(Integer k, Integer partner) {
  Integer e = k * partner;
  if (2 * e > (Integer)length) e -= (Integer)length;
  complex w;
  sin_cos_pi((real)e * (real)(-2.0 / length), &w.y, &w.x);
  return w;
}
)";

void write_element_type(Writer& writer, std::string_view type, const Element& element) {
  if (element.real) {
    writer.line("struct {} {{ {}_storage x; }};", type, name(element.precision));
  } else {
    writer.line("struct alignas({}) {} {{ {}_storage x, y; }};", element.bytes(), type,
                name(element.precision));
  }
}

// An inverse is the conjugate of the forward transform of the conjugate, so `flip`, which is 1 or
// -1, lets one kernel serve both.
void write_conversions(Writer& writer, const Kernel& kernel) {
  const Geometry& geometry = kernel.geometry;
  write_element_type(writer, "input_element", geometry.in);
  write_element_type(writer, "output_element", geometry.out);
  writer.line("FFTUNE_DEVICE complex unpack(input_element a, real flip) {{");
  writer.line(
      "  return {{from_{}(a.x), {}}};\n}}", name(geometry.in.precision),
      geometry.in.real ? "0" : fmt::format("flip * from_{}(a.y)", name(geometry.in.precision)));
  const std::string_view gain = kernel.scaled ? "gain * " : "";
  writer.line("FFTUNE_DEVICE output_element pack(complex a, real flip, real gain) {{");
  writer.line("  return {{to_{}({}a.x){}}};\n}}", name(geometry.out.precision), gain,
              geometry.out.real
                  ? ""
                  : fmt::format(", to_{}({}flip * a.y)", name(geometry.out.precision), gain));
}

}  // namespace

GeneratedKernel generate(const DeviceInfo& device, const Kernel& kernel) {
  const Geometry& geometry = kernel.geometry;
  const Pass& pass = kernel.pass;
  const TileMap map = map_tile(device, geometry, pass);
  const int64_t tile_bytes = round_up(map.tile_bytes, geometry.complex_bytes());
  const auto exchanges = static_cast<double>(map.stages.size() - 1);
  GeneratedKernel result{
      {kernel_name(kernel), "", pass.threads,
       static_cast<int>(tile_bytes + rader_bytes(geometry, pass)), pass.early_launch, pass.cluster},
      Tables(geometry.precision),
      exchanges > 0 ? map.conflicts / exchanges : 1};

  Writer body(1);
  const Index thread = body.existing("thread", 0, pass.threads - 1);
  const Index block = body.existing("block", 0, max_lines_per_launch / pass.tile);
  const Index member = pass.cluster > 1 ? body.existing("member", 0, pass.cluster - 1) : Index{};
  std::vector<Butterfly> butterflies;
  for (const MappedStage& stage : map.stages) {
    write_stage({body, result.tables, butterflies, device, kernel, stage,
                 &stage == &map.stages.front(), &stage == &map.stages.back()},
                {thread, member}, block);
  }

  Writer source;
  source.line("typedef {}_storage real;{}", name(geometry.precision), arithmetic_source);
  write_conversions(source, kernel);
  for (const Butterfly& butterfly : butterflies) {
    write_butterfly(source, butterfly, geometry.precision);
  }
  source.line("FFTUNE_KERNEL({}{}) {}{}(FFTUNE_PARAMETERS) {{", pass.threads,
              pass.resident > 0 ? fmt::format(", {}", pass.resident) : "",
              pass.cluster > 1 ? fmt::format("FFTUNE_CLUSTER({}) ", pass.cluster) : "",
              result.source.name);
  Writer head(1);
  head.line(
      "const int thread = FFTUNE_THREAD, block = {}FFTUNE_BLOCK{};",
      kernel.descending ? fmt::format("(count - 1) / {} - ", pass.tile) : "",
      pass.cluster > 1 ? fmt::format(" / {0}, member = FFTUNE_BLOCK % {0}", pass.cluster) : "");
  head.line("const input_element* const in = (const input_element*)input;");
  head.line("output_element* const out = (output_element*)output;");
  head.line("const real flip = sign, gain = scale;");
  if (result.source.shared_bytes > 0) {
    head.line("FFTUNE_SHARED(memory, {});", result.source.shared_bytes);
    head.line("complex* const tile = (complex*)memory;");
    head.line("real* const real_tile = (real*)memory;");
    head.line("complex* const terms_zero = tile + {};", tile_bytes / geometry.complex_bytes());
  }
  result.tables.declare(head);
  if (pass.early_launch) head.line("await_previous_kernel();");
  result.source.text = source.text() + head.text() + body.text() + "}\n";
  return result;
}

}  // namespace fftune
