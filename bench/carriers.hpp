// The ways of carrying a workload to the device and back: cudagen and its peers.
#pragma once

#include "workload.hpp"

#include <algorithm>
#include <utility>

class Carrier
{
  public:
    virtual ~Carrier() = default;
    // Returns the device's roots once the data is there.
    virtual Roots *send() = 0;
    // Frees what `send` allocated.
    virtual void release() = 0;
};

class ReturningCarrier : public Carrier
{
  public:
    virtual void fetch() = 0;
    virtual Roots *device() const = 0;
};

struct FreeCopy {
    void operator()(Roots *copy) const
    {
        cudagen_free(copy);
    }
};
using OwnedCopy = std::unique_ptr<Roots, FreeCopy>;

class Generated final : public ReturningCarrier
{
  public:
    Generated(const Workload &workload, size_t threads) : workload_(workload)
    {
        options.threads = static_cast<unsigned>(threads);
    }

    Roots *send() override
    {
        copy_.reset(workload_.to_device(options));
        return device();
    }

    void release() override
    {
        require(cudagen_free(copy_.release()));
    }

    void fetch() override
    {
        workload_.from_device(device(), options);
    }

    Roots *device() const override
    {
        return copy_.get();
    }

    cudagen_options options{};

  private:
    const Workload &workload_;
    OwnedCopy copy_;
};

// Packs into a pinned buffer, then makes one copy. Both buffers outlive the transfers.
class HandPacker final : public ReturningCarrier
{
  public:
    // 0 threads means all. A small workload gets fewer, because waking them would not pay.
    HandPacker(const Workload &workload, size_t threads)
        : workload_(workload),
          threads_(std::min(threads != 0 ? threads : processors(), 1 + (workload.bytes() >> 18))),
          chunk_(std::clamp<size_t>(workload.bytes() / threads_ / 64 & ~size_t{63}, 4096, 1 << 18)),
          capacity_(workload.bytes() + workload.bytes() / 16 + threads_ * chunk_),
          pinned_(pinned_buffer(capacity_)),
          block_(device_buffer(capacity_)), image_{pinned_.get(), block_.get(), capacity_, chunk_,
                                                   0}
    {
    }

    Roots *send() override
    {
        image_.used = 0;
        device_ = workload_.pack({threads_, Packer(image_)});
        copy_to_device(image_.device, image_.host, image_.used);
        return device_;
    }

    void release() override
    {
    }

    void fetch() override
    {
        copy_from_device(image_.host, image_.device, image_.used);
        workload_.unpack({threads_, Unpacker(image_)}, device_);
    }

    Roots *device() const override
    {
        return device_;
    }

    const Image &image() const
    {
        return image_;
    }

  private:
    const Workload &workload_;
    size_t threads_, chunk_, capacity_;
    Buffer pinned_, block_;
    Image image_;
    Roots *device_ = nullptr;
};

// Copies each block separately.
class BlockCopier : public Carrier
{
  public:
    explicit BlockCopier(const Workload &workload) : workload_(workload), staging_(workload.bytes())
    {
    }

  protected:
    Roots *list_copies(const Lister::Allocate &allocate)
    {
        copies.targets.clear();
        copies.sources.clear();
        copies.sizes.clear();
        return workload_.list({1, Lister(copies, staging_.data(), allocate)});
    }

    Copies copies;

  private:
    const Workload &workload_;
    std::vector<char> staging_;
};

// cudaMalloc and cudaMemcpy for each block.
class MallocEach final : public BlockCopier
{
  public:
    using BlockCopier::BlockCopier;

    Roots *send() override
    {
        Roots *device = list_copies(
            [&](size_t bytes) { return blocks_.emplace_back(device_buffer(bytes)).get(); });
        for (size_t i = 0; i < copies.sizes.size(); i++)
            copy_to_device(copies.targets[i], copies.sources[i], copies.sizes[i]);
        wait_for_device();
        return device;
    }

    void release() override
    {
        blocks_.clear();
    }

  private:
    std::vector<Buffer> blocks_;
};

// One cudaMemcpyBatchAsync of all blocks, into a buffer that is ready.
class Batch final : public BlockCopier
{
  public:
    explicit Batch(const Workload &workload)
        : BlockCopier(workload), block_(device_buffer(workload.bytes() + 8 * workload.blocks()))
    {
    }

    Roots *send() override
    {
        char *next = block_.get();
        Roots *device = list_copies(
            [&](size_t bytes) { return std::exchange(next, next + ((bytes + 7) & ~size_t{7})); });
        copy_batch_to_device(copies);
        wait_for_device();
        return device;
    }

    void release() override
    {
    }

  private:
    Buffer block_;
};
