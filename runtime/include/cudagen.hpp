// An owner for a copy on the device, over the generated C functions.
#ifndef CUDAGEN_HPP
#define CUDAGEN_HPP

#include "cudagen.h"

#include <memory>
#include <stdexcept>

namespace cudagen
{

// Generated headers specialise this for each described type.
template <class T> struct transfers;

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
template <class T> struct clone_ptr : std::unique_ptr<T[], deleter> {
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

// Move-only. Converts to the device pointer, frees the copy, and throws cudagen::error.
template <class T> class device_copy
{
  public:
    device_copy() noexcept = default;

    // Copies host[0..count) and all that it reaches. `arguments` are the type's parameters.
    template <class... Arguments>
    explicit device_copy(const T *host, size_t count = 1, const Arguments &...arguments)
        : device_copy(cudagen_options(), host, count, arguments...)
    {
    }

    // The options hold for this call alone.
    template <class... Arguments>
    device_copy(const cudagen_options &options, const T *host, size_t count = 1,
                const Arguments &...arguments)
    {
        T *device = nullptr;
        cudagen::check(transfers<T>::to_device(&device, host, count, arguments..., &options));
        device_.reset(device);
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

    void from_device(T *host, const cudagen_options &options = {}) const
    {
        cudagen::check(transfers<T>::from_device(host, get(), &options));
    }

    void update_device(const T *host, const cudagen_options &options = {})
    {
        cudagen::check(transfers<T>::update_device(get(), host, &options));
    }

    // A template, so that a type with a flexible array member may have the other functions.
    template <class Root = T> clone_ptr<Root> clone(const cudagen_options &options = {}) const
    {
        T *host = nullptr;
        cudagen::check(transfers<T>::clone_from_device(&host, get(), &options));
        return clone_ptr<Root>(host);
    }

    // Overwrites `view` with root `index` as the device has it.
    void view(T *view, size_t index = 0, const cudagen_options &options = {}) const
    {
        cudagen::check(transfers<T>::device_view(view, get() + index, &options));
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
    std::unique_ptr<T, deleter> device_;
};

} // namespace cudagen

#endif
