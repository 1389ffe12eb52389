// Conversions by hand, on all threads, into a pinned buffer that is ready. They assume that every
// link leads into the array and that nothing is shared.
#pragma once

#include "../device.hpp"
#include "kernels.hpp"

// With one stage, a conversion is followed by one copy. With more, each stage's copy overlaps the
// next stage's conversion.
class HandConverter
{
  public:
    explicit HandConverter(size_t most_bytes) : staging_(pinned_buffer(most_bytes))
    {
    }

    Csr send(const vertex *vertices, size_t count, size_t stages);
    FlatMatrix send(const matrix &host, size_t stages);

    void release()
    {
        device_.reset();
    }

  private:
    void start_copy(const void *begin, const void *end);

    Buffer staging_, device_{nullptr, nullptr};
};
