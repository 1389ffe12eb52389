// What only the host device can show: forks, the trace line, and the lack of a GPU.
#include "harness.hpp"

#include <regex.h>
#include <sys/wait.h>
#include <unistd.h>

static bool round_trip(size_t count)
{
    heap memory;
    vertex *const graph = ring_graph(memory, count);
    const device_copy<vertex> copy(with_threads(3), graph, count);
    copy.get()[count - 1].rank = 2;
    copy.from_device(graph, with_threads(3));
    return graph[count - 1].rank == 2;
}

// Returns what the child wrote to stderr.
static std::string run_in_child(bool (*work)())
{
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        _exit(work() ? 0 : 1);
    }
    close(ends[1]);
    waitpid(child, &status, 0);
    char output[4096];
    const ssize_t length = read(ends[0], output, sizeof output);
    close(ends[0]);
    assert_int_equal(status, 0);
    return {output, size_t(length)};
}

TEST(a_forked_child_starts_its_own_threads_and_prints_nothing)
{
    assert_true(round_trip(50000));
    assert_string_equal(run_in_child([] { return round_trip(50000); }).c_str(), "");
}

TEST(the_trace_has_one_line_for_each_transfer)
{
    const std::string output = run_in_child([] {
        return !setenv("CUDAGEN_TRACE", "1", 1) && !unsetenv("CUDAGEN_KERNEL") && round_trip(1);
    });
    regex_t lines;
    const std::string bytes = has_poisoned_gaps ? "[23][0-9]{2}" : "32";
    regcomp(&lines,
            ("^cudagen: vertex_to_device: " + bytes +
             " bytes in [0-9.]+ ms, [0-9.]+ GB/s "
             "\\(mark [0-9.]+, place [0-9.]+, allocate [0-9.]+, send [0-9.]+\\)\n"
             "cudagen: vertex_from_device: " +
             bytes + " bytes [^\n]*receive [0-9.]+\\)\n$")
                .c_str(),
            REG_EXTENDED | REG_NOSUB);
    const bool matches = regexec(&lines, output.c_str(), 0, nullptr, 0) == 0;
    regfree(&lines);
    assert_string_equal(matches ? "" : output.c_str(), "");
}

TEST(no_gpu_is_an_error_that_mentions_the_host_device)
{
    run_in_child([] {
        unsetenv("CUDAGEN_DEVICE");
        setenv("CUDA_VISIBLE_DEVICES", "", 1);
        slice *d;
        return slice_to_device(&d, nullptr, 0) == CUDAGEN_ERROR_NO_DEVICE &&
               std::strstr(cudagen_last_error(), "CUDAGEN_DEVICE=host") != nullptr;
    });
}
