// Times transfers of one workload, in milliseconds, and throws unless each delivered the data.
#pragma once

#include "carriers.hpp"
#include "timing.hpp"

class Trial
{
  public:
    // Each figure is the median of up to `samples` runs. Slow ones stop early, but not before 3.
    Trial(const Shape &shape, double scale, size_t samples);

    const Workload &workload() const
    {
        return *workload_;
    }

    double time_send(Carrier &carrier);
    double time_send_and_release(Carrier &carrier);

    // These need a copy on the device.
    double time_fetch(ReturningCarrier &carrier);
    double time_update(const Generated &generated);
    double time_clone(const Generated &generated);

    // One plain copy of as many bytes as the workload has.
    struct BothWays {
        double send, fetch;
    };
    BothWays time_copies(char *host, char *device) const;

  private:
    double median(const Action &prepare, const Action &action) const;
    void check_sent(Roots *device);

    std::unique_ptr<Workload> workload_;
    size_t samples_;
    uint64_t host_digest_;
};
