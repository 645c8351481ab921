// Built against NVIDIA's headers and library. It must pass as it is, and under `fftune run`.
// With --host it passes host pointers, for `fftune run` on the host back end.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "tests/gpu/cufft_checks.hpp"

namespace conformance {
namespace {

constexpr int exit_skipped = 77;

template <class Element>
Element* as(void* memory) {
  return static_cast<Element*>(memory);
}

cufftResult execute_typed(cufftHandle plan, const Case& test, void* in, void* out) {
  using C = cufftComplex;
  using Z = cufftDoubleComplex;
  switch (test.type) {
    case CUFFT_C2C: return cufftExecC2C(plan, as<C>(in), as<C>(out), test.direction);
    case CUFFT_R2C: return cufftExecR2C(plan, as<float>(in), as<C>(out));
    case CUFFT_C2R: return cufftExecC2R(plan, as<C>(in), as<float>(out));
    case CUFFT_Z2Z: return cufftExecZ2Z(plan, as<Z>(in), as<Z>(out), test.direction);
    case CUFFT_D2Z: return cufftExecD2Z(plan, as<double>(in), as<Z>(out));
    case CUFFT_Z2D: return cufftExecZ2D(plan, as<Z>(in), as<double>(out));
  }
  return CUFFT_INVALID_TYPE;
}

void check_plan(cufftHandle plan, const Case& test) {
  check_values(test, [&](void* in, void* out) { return execute_typed(plan, test, in, out); });
}

void check_basic_layouts() {
  for (Case test : std::vector<Case>{{"1D c2c", CUFFT_C2C, {60}, 3},
                                     {"1D r2c", CUFFT_R2C, {64}, 3},
                                     {"odd c2r", CUFFT_C2R, {45}, 3},
                                     {"prime z2z", CUFFT_Z2Z, {67}, 2},
                                     {"2D d2z", CUFFT_D2Z, {6, 10}},
                                     {"3D z2d", CUFFT_Z2D, {4, 6, 8}}}) {
    cufftHandle plan = 0;
    const std::vector<int>& n = test.n;
    const cufftResult made = n.size() == 1   ? cufftPlan1d(&plan, n[0], test.type, test.batch)
                             : n.size() == 2 ? cufftPlan2d(&plan, n[0], n[1], test.type)
                                             : cufftPlan3d(&plan, n[0], n[1], n[2], test.type);
    if (!report.expect(made, CUFFT_SUCCESS, "planning " + test.name)) continue;
    check_plan(plan, test);
    test.name += " in place";
    test.in_place = true;
    if (test.type == CUFFT_C2C || test.type == CUFFT_Z2Z) test.direction = CUFFT_INVERSE;
    check_plan(plan, test);
    EXPECT_OK(cufftDestroy(plan));
  }
}

void check_advanced_layouts() {
  constexpr int forward = CUFFT_FORWARD;
  for (Case test : std::vector<Case>{
           {"null embeds", CUFFT_C2C, {60}, 3, false, forward, {{}, 7, 1}, {{}, 5, 1}},
           {"null embeds, real in place", CUFFT_R2C, {64}, 3, true},
           {"interleaved", CUFFT_C2C, {16}, 5, false, forward, {{16}, 5, 1}, {{16}, 1, 20}},
           {"2D gaps", CUFFT_R2C, {6, 8}, 2, false, forward, {{7, 12}, 2, 200}, {{6, 7}, 1, 50}},
           {"padded rows in place",
            CUFFT_C2R,
            {16},
            3,
            true,
            forward,
            {{10}, 1, 10},
            {{20}, 1, 20}}}) {
    cufftHandle plan = 0;
    const auto embed = [](Side& side) { return side.embed.empty() ? nullptr : side.embed.data(); };
    const cufftResult made =
        cufftPlanMany(&plan, static_cast<int>(test.n.size()), test.n.data(), embed(test.input),
                      test.input.stride, test.input.distance, embed(test.output),
                      test.output.stride, test.output.distance, test.type, test.batch);
    if (!report.expect(made, CUFFT_SUCCESS, "planning " + test.name)) continue;
    check_plan(plan, test);
    EXPECT_OK(cufftDestroy(plan));
  }
}

void check_own_work_area() {
  const Case test{"own work area", CUFFT_C2C, {1 << 16}};
  long long n = test.n[0];
  cufftHandle plan = 0;
  size_t estimate = 0;
  size_t asked = 0;
  size_t made = 0;
  size_t after = 0;
  EXPECT_OK(cufftEstimate1d(test.n[0], CUFFT_C2C, 1, &estimate));
  EXPECT_OK(cufftCreate(&plan));
  EXPECT_OK(cufftSetAutoAllocation(plan, 0));
  EXPECT_OK(cufftGetSizeMany64(plan, 1, &n, nullptr, 1, 1, nullptr, 1, 1, CUFFT_C2C, 1, &asked));
  EXPECT_OK(cufftMakePlanMany64(plan, 1, &n, nullptr, 1, 1, nullptr, 1, 1, CUFFT_C2C, 1, &made));
  EXPECT_OK(cufftGetSize(plan, &after));
  report.check(
      estimate >= asked && asked == made && made == after,
      "Estimate >= GetSizeMany64 == MakePlanMany64 == GetSize: " + std::to_string(estimate) + " " +
          std::to_string(asked) + " " + std::to_string(made) + " " + std::to_string(after));
  for (int area = 0; area < 2; ++area) {
    const auto work = allocate(made);
    EXPECT_OK(cufftSetWorkArea(plan, work.get()));
    check_plan(plan, test);
  }
  EXPECT_OK(cufftDestroy(plan));
}

void check_half_precision() {
  const Case test{.name = "half", .type = CUFFT_C2C, .n = {64}, .batch = 4, .half = true};
  long long n = test.n[0];
  cufftHandle plan = 0;
  size_t bytes = 0;
  EXPECT_OK(cufftCreate(&plan));
  EXPECT_OK(cufftXtMakePlanMany(plan, 1, &n, nullptr, 1, 1, CUDA_C_16F, nullptr, 1, 1, CUDA_C_16F,
                                test.batch, &bytes, CUDA_C_16F));
  check_values(test,
               [&](void* in, void* out) { return cufftXtExec(plan, in, out, CUFFT_FORWARD); });
  EXPECT_OK(cufftDestroy(plan));
}

void check_streams_and_memory_kinds() {
  Case test{"a stream", CUFFT_C2C, {1 << 16}};
  cufftHandle plan = 0;
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  EXPECT_OK(cufftPlan1d(&plan, test.n[0], test.type, 1));
  EXPECT_OK(cufftSetStream(plan, stream));
  test.name = "the first execution, captured";
  check_values(test, [&](void* in, void* out) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    const cufftResult result = execute_typed(plan, test, in, out);
    report.check(cudaStreamEndCapture(stream, &graph) == cudaSuccess &&
                     cudaGraphInstantiate(&runnable, graph) == cudaSuccess &&
                     cudaGraphLaunch(runnable, stream) == cudaSuccess,
                 "launching the captured graph");
    return result;
  });
  for (const Where where : {Where::device, Where::managed, Where::pinned}) {
    test.name = "a stream, with memory of kind " + std::to_string(static_cast<int>(where));
    test.where = where;
    check_plan(plan, test);
  }
  EXPECT_OK(cufftDestroy(plan));
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  Report::note(cufftPlan1d(&plan, 96, CUFFT_C2C, 1), "planning during capture");
  Report::note(cudaStreamEndCapture(stream, &graph), "ending that capture");
  cudaGetLastError();
}

// Device 0 is listed three times. The natural result comes from XtMemcpy, and each device's part
// must be the range of y that the manual gives it.
void check_descriptors() {
  constexpr int nx = 35;
  constexpr int ny = 40;
  constexpr int nz = 32;
  for (const cufftType type : {CUFFT_C2C, CUFFT_R2C}) {
    const int row = type == CUFFT_C2C ? 2 * nz : nz + 2;
    std::array<int, 3> gpus{};
    std::array<size_t, 3> work{};
    cufftHandle plan = 0;
    cudaLibXtDesc* data = nullptr;
    EXPECT_OK(cufftCreate(&plan));
    EXPECT_OK(cufftXtSetGPUs(plan, 3, gpus.data()));
    EXPECT_OK(cufftMakePlan3d(plan, nx, ny, nz, type, work.data()));
    if (!EXPECT_OK(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_INPLACE))) continue;
    const auto fetch = [](void* memory, int count) {
      std::vector<float> values(count);
      if (report.host) return std::vector(as<float>(memory), as<float>(memory) + count);
      cudaMemcpy(values.data(), memory, count * sizeof(float), cudaMemcpyDefault);
      return values;
    };
    std::vector<float> host(nx * ny * row);
    for (size_t i = 0; i < host.size(); ++i) host[i] = static_cast<float>(i * i % 101);
    EXPECT_OK(cufftXtMemcpy(plan, data, host.data(), CUFFT_COPY_HOST_TO_DEVICE));
    EXPECT_OK(cufftXtExecDescriptor(plan, data, data, CUFFT_FORWARD));
    EXPECT_OK(cufftXtMemcpy(plan, host.data(), data, CUFFT_COPY_DEVICE_TO_HOST));
    const cudaXtDesc& parts = *data->descriptor;
    report.check(data->subFormat == CUFFT_XT_FORMAT_INPLACE_SHUFFLED && parts.nGPUs == 3,
                 "the descriptor");
    for (int gpu = 0, first = 0; gpu < 3; ++gpu) {
      const int rows = ny / 3 + (gpu < ny % 3 ? 1 : 0);
      const int planes = nx / 3 + (gpu < nx % 3 ? 1 : 0);
      std::vector<float> wanted;
      for (int x = 0; x < nx; ++x) {
        std::copy_n(&host[(x * ny + first) * row], rows * row, std::back_inserter(wanted));
      }
      report.check(parts.size[gpu] == std::max(nx * rows, planes * ny) * row * sizeof(float),
                   "a part's size");
      report.check(fetch(parts.data[gpu], nx * rows * row) == wanted, "a part's shuffled values");
      first += rows;
    }
    EXPECT_OK(cufftXtFree(data));
    EXPECT_OK(cufftDestroy(plan));
  }
}

void check_error_codes() {
  cufftHandle plan = 0;
  int value = 0;
  size_t bytes = 0;
  const auto memory = allocate(1 << 16);
  auto* data = as<cufftComplex>(memory.get());
  EXPECT_OK(cufftGetVersion(&value));
  report.check(value / 1000 == CUFFT_VER_MAJOR, "the major version");
  EXPECT_OK(cufftGetProperty(MAJOR_VERSION, &value));
  report.check(value == CUFFT_VER_MAJOR, "the major version as a property");
  EXPECT_STATUS(INVALID_TYPE, cufftGetProperty(static_cast<libraryPropertyType>(3), &value));
  EXPECT_STATUS(INVALID_VALUE, cufftGetProperty(MAJOR_VERSION, nullptr));
  EXPECT_STATUS(INVALID_VALUE, cufftCreate(nullptr));
  EXPECT_STATUS(INVALID_SIZE, cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
  EXPECT_STATUS(INVALID_SIZE, cufftPlan1d(&plan, -4, CUFFT_C2C, 1));
  EXPECT_STATUS(INVALID_SIZE, cufftPlan1d(&plan, 64, CUFFT_C2C, 0));
  EXPECT_STATUS(INVALID_TYPE, cufftPlan1d(&plan, 64, static_cast<cufftType>(0x2b), 1));
  constexpr cufftHandle never_made = 1234;
  EXPECT_STATUS(INVALID_PLAN, cufftSetStream(never_made, nullptr));
  EXPECT_STATUS(INVALID_PLAN, cufftGetSize(never_made, &bytes));
  EXPECT_STATUS(INVALID_PLAN, cufftExecC2C(never_made, data, data, CUFFT_FORWARD));
  EXPECT_STATUS(INVALID_PLAN, cufftDestroy(never_made));
  EXPECT_OK(cufftDestroy(CUFFT_PLAN_NULL));
  EXPECT_OK(cufftPlan1d(&plan, 60, CUFFT_C2C, 3));
  EXPECT_STATUS(INVALID_VALUE, cufftExecC2C(plan, data, data, 0));
  EXPECT_STATUS(INVALID_PLAN, cufftMakePlan1d(plan, 60, CUFFT_C2C, 3, &bytes));
  EXPECT_OK(cufftDestroy(plan));
  EXPECT_STATUS(INVALID_PLAN, cufftExecC2C(plan, data, data, CUFFT_FORWARD));
  EXPECT_STATUS(INVALID_PLAN, cufftDestroy(plan));
}

// Last, since a library is free to crash on these.
void note_unspecified_codes() {
  cufftHandle plan = 0;
  size_t bytes = 0;
  std::array n{60, 2, 2, 2};
  long long length = 64;
  const auto memory = allocate(1 << 20);
  auto* data = as<cufftComplex>(memory.get());
  NOTE_STATUS(cufftGetVersion(nullptr));
  NOTE_STATUS(cufftPlan2d(&plan, 8, 0, CUFFT_C2C));
  NOTE_STATUS(cufftPlanMany(&plan, 4, n.data(), nullptr, 1, 1, nullptr, 1, 1, CUFFT_C2C, 1));
  NOTE_STATUS(cufftPlanMany(&plan, 1, n.data(), n.data(), 0, 60, n.data(), 1, 60, CUFFT_C2C, 3));
  NOTE_STATUS(cufftPlanMany(&plan, 1, n.data(), n.data(), 1, 0, n.data(), 1, 60, CUFFT_C2C, 3));
  NOTE_STATUS(cufftPlanMany(&plan, 1, n.data(), n.data(), 1, 60, nullptr, 1, 60, CUFFT_C2C, 3));
  EXPECT_OK(cufftCreate(&plan));
  NOTE_STATUS(cufftGetSize(plan, &bytes));
  NOTE_STATUS(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
  NOTE_STATUS(cufftXtMakePlanMany(plan, 1, &length, nullptr, 1, 1, CUDA_R_32F, nullptr, 1, 1,
                                  CUDA_C_64F, 1, &bytes, CUDA_C_32F));
  EXPECT_OK(cufftPlan1d(&plan, 60, CUFFT_C2C, 3));
  NOTE_STATUS(cufftExecR2C(plan, as<float>(data), data));
  NOTE_STATUS(cufftExecZ2Z(plan, as<cufftDoubleComplex>(data), as<cufftDoubleComplex>(data), 1));
  EXPECT_OK(cufftCreate(&plan));
  EXPECT_OK(cufftSetAutoAllocation(plan, 0));
  EXPECT_OK(cufftMakePlan1d(plan, 1 << 16, CUFFT_C2C, 1, &bytes));
  Report::note(cufftExecC2C(plan, data, data, CUFFT_FORWARD), "executing with no work area");
  // cuFFT launches this, and the fault ends the context.
  EXPECT_OK(cufftPlan1d(&plan, 60, CUFFT_C2C, 3));
  NOTE_STATUS(cufftExecC2C(plan, nullptr, data, CUFFT_FORWARD));
}

}  // namespace
}  // namespace conformance

int main(int argc, char** argv) {
  using namespace conformance;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  report.host = argc > 1 && std::string_view(argv[1]) == "--host";
  if (!report.host && cudaSetDevice(0) != cudaSuccess) {
    std::puts("skipped: no CUDA device");
    return exit_skipped;
  }
  check_basic_layouts();
  check_advanced_layouts();
  check_own_work_area();
  check_half_precision();
  if (!report.host) check_streams_and_memory_kinds();
  check_descriptors();
  check_error_codes();
  note_unspecified_codes();
  std::printf("%d checks, %d mismatches\n", report.checks, report.mismatches);
  return report.mismatches == 0 ? 0 : 1;
}
