// An owner for a copy on the device, over the generated C functions.
#ifndef CUDAGEN_HPP
#define CUDAGEN_HPP

#include "cudagen_calls.h"
#include "cudagen_heap.hpp"

#if __cplusplus >= 201703L
#include "cudagen_standard.hpp"
#endif

#include <memory>
#include <stdexcept>

namespace cudagen
{

class error : public std::runtime_error
{
  public:
    explicit error(cudagen_status status)
        : std::runtime_error(cudagen_last_error()), status_(status)
    {
    }

    cudagen_status status() const noexcept
    {
        return status_;
    }

  private:
    cudagen_status status_;
};

inline void check(cudagen_status status)
{
    if (status != CUDAGEN_OK)
        throw error(status);
}

struct deleter {
    void operator()(void *copy_or_clone) const noexcept
    {
        cudagen_free(copy_or_clone);
    }
};

// A clone on the host: an array of roots, or a pointer to the first.
template <class T, bool = std::is_abstract<T>::value>
struct clone_ptr : std::unique_ptr<T[], deleter> {
    using std::unique_ptr<T[], deleter>::unique_ptr;

    T *operator->() const noexcept
    {
        return this->get();
    }

    T &operator*() const noexcept
    {
        return *this->get();
    }
};

// There are no arrays of an abstract class.
template <class T> struct clone_ptr<T, true> : std::unique_ptr<T, deleter> {
    using std::unique_ptr<T, deleter>::unique_ptr;
};

// Move-only. Converts to the device pointer, frees the copy, and throws cudagen::error.
// Members take `File` so that each source file has its own, and so checks its own layouts.
template <class T> class device_copy
{
  public:
    device_copy() noexcept = default;

    // Copies host[0..count) and all that it reaches. `arguments` are the type's parameters.
    template <class... Arguments, class File = cudagen_detail::this_file>
    explicit device_copy(const T *host, size_t count = 1, const Arguments &...arguments)
        : device_(send<File>(cudagen_options(), host, count, arguments...))
    {
    }

    // The options hold for this call alone.
    template <class... Arguments, class File = cudagen_detail::this_file>
    device_copy(const cudagen_options &options, const T *host, size_t count = 1,
                const Arguments &...arguments)
        : device_(send<File>(options, host, count, arguments...))
    {
    }

    // The same for derived objects, which may lie further apart than an array of T would.
    template <class Root, class... Arguments, cudagen_detail::if_derived<Root, T> = 0,
              class File = cudagen_detail::this_file>
    explicit device_copy(const Root *host, size_t count = 1, const Arguments &...arguments)
        : device_(send<File>(cudagen_options(), host, count, arguments...))
    {
    }

    template <class Root, class... Arguments, cudagen_detail::if_derived<Root, T> = 0,
              class File = cudagen_detail::this_file>
    device_copy(const cudagen_options &options, const Root *host, size_t count = 1,
                const Arguments &...arguments)
        : device_(send<File>(options, host, count, arguments...))
    {
    }

    T *get() const noexcept
    {
        return device_.get();
    }
    operator T *() const &noexcept
    {
        return get();
    }
    // The pointer would dangle.
    operator T *() const && = delete;

    // In bytes.
    size_t size() const noexcept
    {
        return cudagen_size(get());
    }

    template <class File = cudagen_detail::this_file>
    void from_device(T *host, const cudagen_options &options = {}) const
    {
        cudagen::check(cudagen_exchange(cudagen_from_device, "from_device", cudagen_layout_of<T>(),
                                        host, get(), &options));
    }

    template <class File = cudagen_detail::this_file>
    void update_device(const T *host, const cudagen_options &options = {})
    {
        cudagen::check(cudagen_exchange(cudagen_update_device, "update_device",
                                        cudagen_layout_of<T>(), get(), host, &options));
    }

    // The device pointer may change.
    template <class File = cudagen_detail::this_file>
    void resend(const T *host, const cudagen_options &options = {})
    {
        T *device = get();
        cudagen::check(cudagen_exchange(cudagen_resend, "resend", cudagen_layout_of<T>(), &device,
                                        host, &options));
        release();
        device_.reset(device);
    }

    cudagen_heap heap() const noexcept
    {
        return cudagen_heap_of(get());
    }

    cudagen_usage heap_usage(const cudagen_options &options = {}) const
    {
        cudagen_usage usage;
        cudagen::check(cudagen_heap_usage_with(get(), &usage, &options));
        return usage;
    }

    // Over `Root`, so that a type with a flexible array member may have the other functions.
    template <class Root = T, class File = cudagen_detail::this_file>
    clone_ptr<Root> clone(const cudagen_options &options = {}) const
    {
        T *host = nullptr;
        cudagen::check(cudagen_clone(cudagen_layout_of<T>(), &host, get(), &options));
        return clone_ptr<Root>(host);
    }

    // Overwrites `view` with root `index` as the device has it.
    template <class File = cudagen_detail::this_file>
    void view(T *view, size_t index = 0, const cudagen_options &options = {}) const
    {
        cudagen::check(cudagen_exchange(cudagen_device_view, "device_view", cudagen_layout_of<T>(),
                                        view, get() + index, &options));
    }

    template <class Element>
    void push(const Element *host, size_t count = 1, const cudagen_options &options = {})
    {
        cudagen::check(cudagen_push_with(get(), host, count * sizeof(Element), &options));
    }

    template <class Element>
    void pull(Element *host, size_t count = 1, const cudagen_options &options = {}) const
    {
        cudagen::check(cudagen_pull_with(get(), host, count * sizeof(Element), &options));
    }

    template <class Element> Element *device_pointer(Element *host) const noexcept
    {
        return static_cast<Element *>(cudagen_device_pointer(get(), host));
    }

    template <class Element> Element *host_pointer(Element *device) const noexcept
    {
        return static_cast<Element *>(cudagen_host_pointer(get(), device));
    }

    // Frees the copy now. Unlike the destructor, this reports a failure.
    void reset(const cudagen_options &options = {})
    {
        const cudagen_status status = cudagen_free_with(get(), &options);
        if (size() == 0 || status == CUDAGEN_OK)
            release();
        cudagen::check(status);
    }

    // Hands the copy over to the caller, who frees it with cudagen_free.
    T *release() noexcept
    {
        return device_.release();
    }

  private:
    // Generated headers overload cudagen_send_roots for each type.
    template <class File, class Root, class... Arguments>
    static T *send(const cudagen_options &options, const Root *host, size_t count,
                   const Arguments &...arguments)
    {
        T *device = nullptr;
        const T *const roots = host;
        cudagen::check(
            cudagen_send_roots(&device, roots, sizeof(Root), count, arguments..., &options));
        return device;
    }

    std::unique_ptr<T, deleter> device_;
};

} // namespace cudagen

#endif
