// @functions, pointers to members, and globals, all from C output.
#pragma once

#include "containers.hpp"
#include "dispatch_cudagen.h"

inline void kernels_call_and_change_function_pointers(void **)
{
    std::vector<layer> layers = {{relu, {nullptr, twice}, -3}, {twice, {relu, nullptr}, -4}};
    const device_copy<std::vector<layer>> copy(&layers);
    std::vector<layer> *d = copy;
    run(KERNEL {
        for (layer &each : view(*d))
            each.value = each.activate(each.value);
    });
    copy.from_device(&layers);
    assert_true(layers[0].value == 0 && layers[1].value == -8 && layers[0].activate == relu);

    run(KERNEL {
        view(*d)[0].activate = view(*d)[0].spares[1];
        view(*d)[1].spares[1] = relu;
    });
    assert_true((*copy.clone())[0].activate == twice);
    copy.from_device(&layers);
    assert_true(layers[0].activate == twice && layers[1].spares[1] == relu && !layers[0].spares[0]);

    run(KERNEL { view(*d)[1].activate = unlisted; });
    assert_refused(CUDAGEN_ERROR_DEVICE_DATA, "layer.activate", [&] { copy.from_device(&layers); });
    layers[1].activate = unlisted;
    assert_refused(CUDAGEN_ERROR_HOST_DATA, "none of @functions(relu, twice)",
                   [&] { device_copy<layer> other(&layers[1]); });
}

inline void a_function_chooses_the_type(void **)
{
    float inputs[2] = {1, 2};
    long_step step_with_inputs = {twice, 2, inputs};
    plan host = {reinterpret_cast<step *>(&step_with_inputs)};
    const device_copy<plan> copy(&host);
    plan *d = copy;
    run(KERNEL {
        auto *whole = reinterpret_cast<long_step *>(d->first);
        whole->inputs[1] = whole->apply(whole->inputs[1]);
    });
    assert_true(reinterpret_cast<long_step *>(copy.clone()->first)->inputs[1] == 4);

    step_with_inputs.n = -1;
    assert_refused(CUDAGEN_ERROR_HOST_DATA, "long_step.inputs",
                   [&] { device_copy<plan> other(&host); });
    step_with_inputs.apply = relu;
    assert_true(device_copy<plan>(&host).clone()->first->apply == relu);
}

inline void links_lead_into_the_middle(void **)
{
    float work[2] = {1, 2};
    const auto last = std::make_unique<task>(task{1, work, {0, {nullptr}}});
    const auto first = std::make_unique<task>(task{1, work + 1, {0, {&last->links.queue}}});
    schedule host = {&first->links.queue, 0};
    const device_copy<schedule> copy(&host);
    schedule *d = copy;
    run(KERNEL {
        for (hook *at = d->first; at != nullptr; at = at->next)
            d->total = 10 * d->total + reinterpret_cast<task *>(reinterpret_cast<char *>(at) -
                                                                offsetof(task, links.queue))
                                           ->work[0];
        d->first = d->first->next;
    });
    copy.from_device(&host);
    assert_true(host.total == 21 && host.first == &last->links.queue);
}

int *width_of_kind;
const short depth_of_kind[3] = {0, 2, 1};

inline void extents_read_global_arrays(void **)
{
    float state[6] = {0, 0, 0, 0, 0, 7};
    channel host = {1, state};
    width_of_kind = nullptr;
    assert_refused(CUDAGEN_ERROR_HOST_DATA, "NULL", [&] { device_copy<channel> copy(&host); });
    int widths[3] = {0, 3, 0};
    width_of_kind = widths;
    const device_copy<channel> copy(&host);
    assert_true(channel_state_row(copy.clone().get(), 2)[1] == 7);
    channel *d = copy;
    run(KERNEL { d->kind = -2000000000; });
    assert_refused(CUDAGEN_ERROR_DEVICE_DATA, "channel.state", [&] { copy.from_device(&host); });
}
