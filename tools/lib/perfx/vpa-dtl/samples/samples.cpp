// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/samples/samples.hpp"

namespace perfx::dtl {
namespace {

class SampleSink final : public Sink {
public:
    SampleSink(const SinkSetup& setup, const vpa_dtl_host& host)
        : clock_(setup.recording.clock()),
          streams_(setup.streams),
          names_(setup.names),
          host_(host) {}

    bool needs_time_order() const override { return true; }

    using Sink::take;
    void take(const Run& run) override {
        for (std::size_t i = 0; i < run.count; i++) {
            const Entry entry = run[i];
            const vpa_dtl_sample sample{clock_.time_of(entry.timebase()),
                                        entry.srr0(),
                                        names_.task_of(entry, run.witness),
                                        streams_[run.lane]->cpu,
                                        entry.user_mode(),
                                        entry.bytes()};
            if (const int result = host_.deliver(host_.context, &sample); result != 0) {
                throw Stopped{result};
            }
        }
    }

private:
    const Clock& clock_;
    const std::vector<const Stream*>& streams_;
    Names& names_;
    vpa_dtl_host host_;
};

}  // namespace

std::unique_ptr<Sink> make_sample_sink(const SinkSetup& setup, const vpa_dtl_host& host) {
    return std::make_unique<SampleSink>(setup, host);
}

}  // namespace perfx::dtl
