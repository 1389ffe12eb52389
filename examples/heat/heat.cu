// A thermostat on the host controls a plate that stays on the device. The plate is sent once and
// fetched once; in between, only a sensor's reading, the heater's setting and one row move.
#include "../launch.cuh"
#include "plate_cudagen.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

constexpr size_t side = 64, middle = side / 2, wall_row = middle + 3;
constexpr int readings = 40, steps_per_reading = 10;
constexpr double wanted_temperature = 20, full_power = 100;

static CUDAGEN_HOST_DEVICE double flow(const plate *p, size_t from, size_t to)
{
    return p->conductivity[from] * p->conductivity[to] *
           (p->temperature[from] - p->temperature[to]);
}

static CUDAGEN_HOST_DEVICE void find_inflow(size_t cell, plate *p)
{
    const size_t n = p->side, y = cell / n, x = cell % n;
    p->inflow[cell] =
        (y == middle && x == middle ? p->heater : 0) + (x > 0 ? flow(p, cell - 1, cell) : 0) +
        (x + 1 < n ? flow(p, cell + 1, cell) : 0) + (y > 0 ? flow(p, cell - n, cell) : 0) +
        (y + 1 < n ? flow(p, cell + n, cell) : 0);
}

static CUDAGEN_HOST_DEVICE void warm(size_t cell, plate *p)
{
    p->temperature[cell] += p->inflow[cell];
}

namespace
{

// The calls that move part of the plate, and a tally of their bytes.
struct link_to {
    plate *device;
    size_t bytes = 0;

    void push(const double *values, size_t count)
    {
        check(cudagen_push(device, values, count * sizeof *values));
        bytes += count * sizeof *values;
    }
    void pull(double *values, size_t count)
    {
        check(cudagen_pull(device, values, count * sizeof *values));
        bytes += count * sizeof *values;
    }
};

} // namespace

int main()
{
    start_device();
    std::vector<double> temperature(side * side, 0), conductivity(side * side, 0.45);
    plate host = {side, 0, temperature.data(), conductivity.data(), nullptr}, *device;
    double *const sensor = &plate_temperature_row(&host, middle)[middle + 2];
    double *const wall_temperature = plate_temperature_row(&host, wall_row);
    double *const wall_conductivity = plate_conductivity_row(&host, wall_row);

    check(plate_to_device(&device, &host, 1));
    link_to partial = {device};
    std::vector<double> wall_when_closed;
    double heat_added = 0;
    int switches = 0;

    for (int reading = 0; reading < readings; reading++) {
        partial.pull(sensor, 1);
        const double setting = *sensor < wanted_temperature ? full_power : 0;
        if (setting != host.heater) {
            host.heater = setting;
            partial.push(&host.heater, 1);
            switches++;
        }
        // Halfway through, one row turns into an insulating wall.
        if (reading == readings / 2) {
            std::fill_n(wall_conductivity, side, 0);
            partial.push(wall_conductivity, side);
            partial.pull(wall_temperature, side);
            wall_when_closed.assign(wall_temperature, wall_temperature + side);
        }
        for (int step = 0; step < steps_per_reading; step++) {
            launch<find_inflow>(side * side, device);
            launch<warm>(side * side, device);
            heat_added += host.heater;
        }
    }

    check(plate_from_device(&host, device));
    printf("%d steps and %d switches moved %zu bytes of a %zu-byte copy\n",
           readings * steps_per_reading, switches, partial.bytes, cudagen_size(device));
    check(cudagen_free(device));

    const double heat = std::accumulate(temperature.begin(), temperature.end(), 0.0);
    printf("The sensor reads %.2f; the plate holds %.2f of the %.2f units of heat added\n", *sensor,
           heat, heat_added);
    require(switches > 2, "the thermostat did not see the sensor");
    require(std::abs(heat - heat_added) < 1e-9 * heat_added, "heat was lost or made");
    require(std::equal(wall_when_closed.begin(), wall_when_closed.end(), wall_temperature),
            "heat entered the wall");
    cudagen_release_caches();
    return 0;
}
