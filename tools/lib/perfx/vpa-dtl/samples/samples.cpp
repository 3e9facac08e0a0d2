// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/samples/samples.hpp"

#include "perfx/base/error.hpp"

namespace perfx::dtl {
namespace {

class SampleSink final : public Sink {
public:
    SampleSink(const SinkSetup& setup, const perfx_dtl_callbacks& callbacks)
        : clock_(setup.recording.clock()),
          streams_(setup.streams),
          resolver_(setup.resolver),
          callbacks_(callbacks) {}

    bool needs_time_order() const override { return true; }

    using Sink::take;
    void take(const Run& run) override {
        for (std::size_t i = 0; i < run.count; i++) {
            const Entry entry = run[i];
            const perfx_dtl_sample sample{clock_.time_of(entry.timebase()),
                                          entry.srr0(),
                                          resolver_.task_of(entry, run.running_task),
                                          streams_[run.cpu_index]->cpu,
                                          entry.user_mode(),
                                          entry.bytes()};
            if (const int result = callbacks_.deliver(callbacks_.context, &sample); result != 0) {
                // The caller knows why its own callback failed, so there is no message.
                throw Error("", -result);
            }
        }
    }

private:
    const Clock& clock_;
    const std::vector<const Stream*>& streams_;
    Resolver& resolver_;
    perfx_dtl_callbacks callbacks_;
};

}  // namespace

std::unique_ptr<Sink> make_sample_sink(const SinkSetup& setup,
                                       const perfx_dtl_callbacks& callbacks) {
    return std::make_unique<SampleSink>(setup, callbacks);
}

}  // namespace perfx::dtl
