// A shape that has been built, with its type erased so that each measurement is written once.
#pragma once

#include "movers.hpp"

// The roots of a copy or a clone, of the workload's own type.
struct Roots;

class Workload
{
  public:
    virtual ~Workload() = default;

    virtual size_t bytes() const = 0;
    virtual size_t blocks() const = 0;
    virtual Roots *host() const = 0;

    virtual Roots *to_device(const cudagen_options &options) const = 0;
    virtual void update_device(Roots *device, const cudagen_options &options) const = 0;
    virtual void from_device(Roots *device, const cudagen_options &options) const = 0;
    virtual Roots *clone(Roots *device, const cudagen_options &options) const = 0;

    // Copying by hand. Senders return the device's roots.
    virtual Roots *pack(Team<Packer> team) const = 0;
    virtual Roots *list(Team<Lister> team) const = 0;
    virtual void unpack(Team<Unpacker> team, Roots *device) const = 0;

    // Each follows every pointer and returns a digest, after changing every value if asked to.
    virtual uint64_t visit_host(Roots *roots, bool changes) const = 0;
    virtual uint64_t visit_device(Roots *roots, bool changes) const = 0;
};

struct Shape {
    const char *name;
    std::unique_ptr<Workload> (*build)(double scale);
};

extern const std::vector<Shape> all_shapes;
extern const Shape tiny_shape;
