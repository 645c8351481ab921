// The calls that allocate, copy and transform data that descriptors point to.
#include <map>

#include "engine/api/c/entry.hpp"

namespace fftune::c {
namespace {

struct OwnedDescriptor {
  Descriptor outer{};
  Allocations inner{};
  std::vector<DeviceMemory> memory;
};

/// Those that XtMalloc made, so that freeing any other is an error and not a crash.
struct OwnedDescriptors {
  std::mutex mutex;
  std::map<const Descriptor*, std::unique_ptr<OwnedDescriptor>> all;
};

OwnedDescriptors& owned_descriptors() {
  static auto* const owned = new OwnedDescriptors;  // Never destroyed: static destructors use it.
  return *owned;
}

int code_of(distributed::Format format) { return format_codes.at(static_cast<size_t>(format)); }

ReadDescriptor reader(const void* descriptor) {
  return [descriptor] {
    const auto& outer = required(static_cast<const Descriptor*>(descriptor), "a descriptor");
    const Allocations& inner = required(outer.descriptor, "a descriptor's list of allocations");
    Described described{format_of(outer.subFormat), {}, {}, {}};
    for (int i = 0; i < std::min<int>(inner.nGPUs, std::size(inner.GPUs)); ++i) {
      described.devices.push_back(inner.GPUs[i]);
      described.data.push_back(static_cast<std::byte*>(inner.data[i]));
      described.bytes.push_back(inner.size[i]);
    }
    return described;
  };
}

Result execute_descriptors(const char* function, PlanId plan, Descriptor* input, Descriptor* output,
                           int direction, std::optional<Expected> expected) {
  const auto body = [&] {
    handle_of(plan)->use_team([&](TeamPlan& team, Stream stream) {
      const auto format = team.execute(reader(input), reader(output), direction, expected, stream);
      output->subFormat = code_of(format);
    });
  };
  return enter(function, body, "plan", number_of(plan), "input", input, "output", output,
               "direction", direction);
}

}  // namespace

extern "C" {

Result VENDOR(XtMalloc)(PlanId plan, Descriptor** descriptor, VENDOR(XtSubFormat) format) {
  const auto body = [&] {
    required(descriptor, "descriptor") = nullptr;
    auto owned = std::make_unique<OwnedDescriptor>();
    Described described{};
    handle_of(plan)->use_team([&](const TeamPlan& team, Stream) {
      std::tie(described, owned->memory) = team.allocate(format_of(format));
    });
    owned->outer.descriptor = &owned->inner;
    owned->outer.subFormat = format;
    owned->inner.nGPUs = static_cast<int>(described.devices.size());
    std::copy(described.devices.begin(), described.devices.end(), owned->inner.GPUs);
    std::copy(described.data.begin(), described.data.end(), owned->inner.data);
    std::copy(described.bytes.begin(), described.bytes.end(), owned->inner.size);
    Descriptor* const made = &owned->outer;
    const std::lock_guard lock(owned_descriptors().mutex);
    owned_descriptors().all.emplace(made, std::move(owned));
    *descriptor = made;
  };
  return enter(__func__, body, "plan", number_of(plan), "format", static_cast<int>(format));
}

Result VENDOR(XtFree)(Descriptor* descriptor) {
  const auto body = [&] {
    const std::lock_guard lock(owned_descriptors().mutex);
    if (descriptor != nullptr && owned_descriptors().all.erase(descriptor) == 0) {
      throw Refusal(Status::invalid_value, "no such descriptor: it was freed, or never allocated");
    }
  };
  return enter(__func__, body, "descriptor", descriptor);
}

Result VENDOR(XtMemcpy)(PlanId plan, void* to, void* from, VENDOR(XtCopyType) type) {
  const auto body = [&] {
    handle_of(plan)->use_team([&](TeamPlan& team, Stream stream) {
      switch (static_cast<int>(type)) {
        case 0: return team.copy_with_host(reader(to)(), from, false, stream);
        case 1: return team.copy_with_host(reader(from)(), to, true, stream);
        case 2: return team.copy(reader(from), reader(to), stream);
        default: throw Refusal(Status::invalid_value, "no such type of copy");
      }
    });
  };
  return enter(__func__, body, "plan", number_of(plan), "to", to, "from", from, "type",
               static_cast<int>(type));
}

Result VENDOR(XtExecDescriptor)(PlanId plan, Descriptor* input, Descriptor* output, int direction) {
  return execute_descriptors(__func__, plan, input, output, direction, std::nullopt);
}

Result VENDOR(XtExecDescriptorC2C)(PlanId plan, Descriptor* input, Descriptor* output,
                                   int direction) {
  return execute_descriptors(__func__, plan, input, output, direction,
                             {{Type::c2c, Precision::f32}});
}

Result VENDOR(XtExecDescriptorR2C)(PlanId plan, Descriptor* input, Descriptor* output) {
  return execute_descriptors(__func__, plan, input, output, -1, {{Type::r2c, Precision::f32}});
}

Result VENDOR(XtExecDescriptorC2R)(PlanId plan, Descriptor* input, Descriptor* output) {
  return execute_descriptors(__func__, plan, input, output, 1, {{Type::c2r, Precision::f32}});
}

Result VENDOR(XtExecDescriptorZ2Z)(PlanId plan, Descriptor* input, Descriptor* output,
                                   int direction) {
  return execute_descriptors(__func__, plan, input, output, direction,
                             {{Type::c2c, Precision::f64}});
}

Result VENDOR(XtExecDescriptorD2Z)(PlanId plan, Descriptor* input, Descriptor* output) {
  return execute_descriptors(__func__, plan, input, output, -1, {{Type::r2c, Precision::f64}});
}

Result VENDOR(XtExecDescriptorZ2D)(PlanId plan, Descriptor* input, Descriptor* output) {
  return execute_descriptors(__func__, plan, input, output, 1, {{Type::c2r, Precision::f64}});
}

}  // extern "C"
}  // namespace fftune::c
