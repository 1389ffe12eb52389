// Copying by hand. A shape's `move` walks the host's structure beside its image, the bytes that the
// device holds, and a mover decides what each step does. Movers are inlined, so the result is the
// loop that one would write for that shape and direction. They assume that no block is shared.
//
//   follow(slot, count)         the image of what the device pointer in `slot` leads to
//   value(host, image)          one field
//   values(host, image, count)  adjacent plain values
//   array(host, slot, count)    a pointer to plain values
//   link(slot, device)          a pointer that owns nothing
#pragma once

#include "device.hpp"
#include "pool.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// A pinned buffer, and the device's buffer that it is copied to whole.
struct Image {
    char *host, *device;
    // Threads take room a chunk at a time, so no pass has to add up sizes first.
    size_t capacity, chunk;
    std::atomic<size_t> used;

    size_t reserve(size_t bytes)
    {
        const size_t offset = used.fetch_add((bytes + 7) & ~size_t{7});
        if (offset + bytes > capacity) {
            std::fputs("the hand packer's buffer is too small\n", stderr);
            std::abort();
        }
        return offset;
    }
};

struct Sender {
    static constexpr bool sends = true;

    template <class T> static void value(const T &host, T &image)
    {
        image = host;
    }

    template <class T> static void values(const T *host, T *image, size_t count)
    {
        std::memcpy(image, host, count * sizeof(T));
    }

    template <class T> static void link(T *&slot, T *device)
    {
        slot = device;
    }
};

class Packer : public Sender
{
  public:
    explicit Packer(Image &image) : image_(&image), host_(image.host), device_(image.device)
    {
    }

    template <class T> T *follow(T *&slot, size_t count)
    {
        const size_t bytes = count * sizeof(T);
        size_t offset = (next_ + alignof(T) - 1) & ~(alignof(T) - 1);
        if (offset + bytes <= end_) {
            next_ = offset + bytes;
        } else if (bytes > image_->chunk / 32) {
            offset = image_->reserve(bytes);
        } else {
            offset = image_->reserve(image_->chunk);
            next_ = offset + bytes;
            end_ = offset + image_->chunk;
        }
        slot = reinterpret_cast<T *>(device_ + offset);
        return reinterpret_cast<T *>(host_ + offset);
    }

    template <class T> void array(const T *host, T *&slot, size_t count)
    {
        values(host, follow(slot, count), count);
    }

  private:
    Image *image_;
    char *host_, *device_;
    size_t next_ = 0, end_ = 0;
};

// Trusts that kernels changed no count and no pointer that owns a block.
class Unpacker
{
  public:
    static constexpr bool sends = false;

    explicit Unpacker(const Image &image) : host_(image.host), device_(image.device)
    {
    }

    template <class T> T *follow(T *slot, size_t) const
    {
        return reinterpret_cast<T *>(host_ + (reinterpret_cast<char *>(slot) - device_));
    }

    template <class T> static void value(T &host, const T &image)
    {
        host = image;
    }

    template <class T> static void values(T *host, const T *image, size_t count)
    {
        std::memcpy(host, image, count * sizeof(T));
    }

    template <class T> void array(T *host, T *slot, size_t count) const
    {
        values(host, follow(slot, count), count);
    }

    template <class T> static void link(T *, T *)
    {
    }

  private:
    char *host_, *device_;
};

// Lists one copy for each block. Plain blocks go from where they are; others are staged.
class Lister : public Sender
{
  public:
    using Allocate = std::function<char *(size_t bytes)>;

    Lister(Copies &copies, char *staging, const Allocate &allocate)
        : copies_(&copies), staging_(staging), allocate_(&allocate)
    {
    }

    template <class T> T *follow(T *&slot, size_t count)
    {
        auto *image = reinterpret_cast<T *>(staging_);
        staging_ += count * sizeof(T);
        array(image, slot, count);
        return image;
    }

    template <class T> void array(const T *host, T *&slot, size_t count)
    {
        slot = nullptr;
        if (count == 0)
            return;
        slot = reinterpret_cast<T *>((*allocate_)(count * sizeof(T)));
        copies_->targets.push_back(slot);
        copies_->sources.push_back(host);
        copies_->sizes.push_back(count * sizeof(T));
    }

  private:
    Copies *copies_;
    char *staging_;
    const Allocate *allocate_;
};

// One mover for each thread.
template <class Mover> class Team
{
  public:
    Team(size_t threads, const Mover &mover) : movers_(threads, mover)
    {
    }

    size_t threads() const
    {
        return movers_.size();
    }

    Mover &lead()
    {
        return movers_.front();
    }

    template <class Body> void each(size_t count, Body body)
    {
        share_out(threads(), count, [&](size_t thread, size_t begin, size_t end) {
            // Local copies can stay in registers across the stores into the image.
            Mover mover = movers_[thread];
            const Body local_body = body;
            for (size_t i = begin; i < end; i++)
                local_body(mover, i);
            movers_[thread] = mover;
        });
    }

    // One large array, in pieces as large as can be, since those let memcpy bypass the cache.
    template <class T> void array(T *host, T *&slot, size_t count)
    {
        const size_t pieces = threads();
        if (pieces == 1)
            return lead().array(host, slot, count);
        T *image = lead().follow(slot, count);
        each(pieces, [=](Mover &mover, size_t i) {
            const size_t begin = count * i / pieces, end = count * (i + 1) / pieces;
            mover.values(host + begin, image + begin, end - begin);
        });
    }

  private:
    std::vector<Mover> movers_;
};
