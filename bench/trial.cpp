#include "trial.hpp"

#include <stdexcept>

static void nothing()
{
}

static void expect(bool holds, const char *failure)
{
    if (!holds)
        throw std::runtime_error(failure);
}

Trial::Trial(const Shape &shape, double scale, size_t samples)
    : workload_(shape.build(scale)), samples_(samples),
      host_digest_(workload_->visit_host(workload_->host(), false))
{
}

// The first run may be cold, which a median of three or more discards.
double Trial::median(const Action &prepare, const Action &action) const
{
    const double budget = 8.0 * static_cast<double>(samples_);
    std::vector<double> times;
    for (double spent = 0; times.size() < samples_ &&
                           (times.size() < 3 || times.size() % 2 == 0 || spent < budget);) {
        spent += time_once(prepare);
        spent += times.emplace_back(time_once(action));
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

// Changing the host first exposes a pointer that still leads there, and gives the next transfer
// something new to deliver.
void Trial::check_sent(Roots *device)
{
    const uint64_t sent =
        std::exchange(host_digest_, workload_->visit_host(workload_->host(), true));
    expect(workload_->visit_device(device, false) == sent, "the device's copy is wrong");
}

double Trial::time_send(Carrier &carrier)
{
    Roots *device = nullptr;
    const double time = median([&] { carrier.release(); }, [&] { device = carrier.send(); });
    check_sent(device);
    return time;
}

double Trial::time_send_and_release(Carrier &carrier)
{
    check_sent(carrier.send());
    carrier.release();
    return median(nothing, [&] {
        carrier.send();
        carrier.release();
    });
}

// A kernel changes every value before each run, so that there is always something to store. It does
// so until the copy differs from the host, which check_sent has left one change ahead.
double Trial::time_fetch(ReturningCarrier &carrier)
{
    const auto change_copy = [&] {
        const uint64_t before = host_digest_;
        for (int i = 0; i < 2 && host_digest_ == before; i++)
            host_digest_ = workload_->visit_device(carrier.device(), true);
    };
    const double time = median(change_copy, [&] { carrier.fetch(); });
    expect(workload_->visit_host(workload_->host(), false) == host_digest_,
           "what came back is wrong");
    return time;
}

double Trial::time_update(const Generated &generated)
{
    host_digest_ = workload_->visit_host(workload_->host(), true);
    const double time =
        median(nothing, [&] { workload_->update_device(generated.device(), generated.options); });
    check_sent(generated.device());
    return time;
}

double Trial::time_clone(const Generated &generated)
{
    OwnedCopy clone;
    const double time =
        median([&] { clone.reset(); },
               [&] { clone.reset(workload_->clone(generated.device(), generated.options)); });
    const uint64_t cloned = workload_->visit_host(clone.get(), true);
    expect(workload_->visit_device(generated.device(), true) == cloned, "the clone is wrong");
    return time;
}

Trial::BothWays Trial::time_copies(char *host, char *device) const
{
    const size_t bytes = workload_->bytes();
    const auto send = [&] {
        copy_to_device(device, host, bytes);
        wait_for_device();
    };
    return {median(nothing, send), median(nothing, [&] { copy_from_device(host, device, bytes); })};
}
