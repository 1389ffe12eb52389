#include "pool.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <sched.h>
#include <semaphore.h>
#include <thread>

namespace
{
using Job = std::function<void(size_t thread)>;

class Worker
{
  public:
    explicit Worker(size_t number)
    {
        sem_init(&wake_, 0, 0);
        thread_ = std::thread([this, number] { serve(number); });
    }

    ~Worker()
    {
        start(nullptr);
        thread_.join();
        sem_destroy(&wake_);
    }

    void start(const Job *job)
    {
        job_ = job;
        sem_post(&wake_);
    }

    void finish() const
    {
        while (job_ != nullptr)
            std::this_thread::yield();
    }

  private:
    void serve(size_t number)
    {
        for (;;) {
            if (sem_wait(&wake_) != 0)
                continue;
            if (job_ == nullptr)
                return;
            (*job_)(number);
            job_ = nullptr;
        }
    }

    sem_t wake_;
    std::atomic<const Job *> job_{nullptr};
    std::thread thread_;
};
} // namespace

size_t processors()
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    return static_cast<size_t>(CPU_COUNT(&allowed));
}

void share_out(size_t threads, size_t count, const RangeWork &work)
{
    threads = std::min(threads, count);
    if (threads <= 1) {
        work(0, 0, count);
        return;
    }

    static std::deque<Worker> workers;
    while (workers.size() < threads - 1)
        workers.emplace_back(workers.size() + 1);

    const size_t step = 1 + count / (64 * threads);
    std::atomic<size_t> next{0};
    const Job job = [&](size_t thread) {
        for (size_t begin; (begin = next.fetch_add(step)) < count;)
            work(thread, begin, std::min(begin + step, count));
    };
    for (size_t i = 0; i < threads - 1; i++)
        workers[i].start(&job);
    job(0);
    for (size_t i = 0; i < threads - 1; i++)
        workers[i].finish();
}
