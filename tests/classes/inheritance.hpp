// Templates, private members, bases and virtual functions.
#pragma once

#include "containers.hpp"

CUDAGEN_HOST_DEVICE inline float Strip::area() const
{
    return *get(length) * width;
}

inline void one_description_serves_all_instances(void **)
{
    Zone zones[2] = {{1, {}}, {2, {3}}};
    Run<Zone, short> inner = {2, zones};
    char initials[1] = {'i'};
    Named<Run<Zone, short>> outer = {{1, &inner}, initials};
    Named<Run<Zone, short>> *d;
    cudagen::check(Named_to_device(&d, &outer, 1));
    run(KERNEL { view(d->items[0].items[1].heat)[0] += d->initials[0]; });
    cudagen::check(Named_from_device(&outer, d));
    cudagen::check(cudagen_free(d));
    assert_true(zones[1].heat[0] == 3 + 'i');

    Run<Run<Zone, short>, int> *base;
    assert_int_equal(Run_to_device(&base, &outer, 2), CUDAGEN_ERROR_ARGUMENT);
}

inline void private_members_need_no_edit(void **)
{
    Secretive host;
    const float weights[3] = {1, 2, 3};
    const std::string names[2] = {"a", long_text};
    float more_weights[1];
    std::string more_names[1];
    host.weights.assign(weights, 3, more_weights);
    host.names.assign(names, 2, more_names);
    const device_copy<Secretive> copy(&host);
    Secretive *d = copy;
    run(KERNEL {
        d->weights[2] += d->weights[1] + static_cast<float>(d->sum() + view(d->names[1])[39]);
    });
    copy.from_device(&host);
    assert_true(more_weights[0] == 47 + 'x');

    SmallList<double, 3> list;
    const double value = 4;
    list.assign(&value, 1, nullptr);
    assert_true((*device_copy<SmallList<double, 3>>(&list).clone())[0] == 4);
}

inline Drawing make_drawing()
{
    Drawing drawing;
    auto square = std::make_unique<Square>();
    auto strip = std::make_unique<Strip>();
    auto constant = std::make_unique<Constant<int>>();
    square->side = 3;
    square->label = long_text;
    strip->length = std::make_unique<float>(5);
    strip->width = 4;
    constant->value = 100;
    drawing.counter = strip.get();
    drawing.inline_square.side = 30;
    drawing.shapes.push_back(std::move(square));
    drawing.shapes.push_back(std::move(strip));
    drawing.shapes.push_back(std::move(constant));
    return drawing;
}

inline void kernels_call_virtual_methods(void **)
{
    Drawing drawing = make_drawing();
    device_copy<Drawing> copy(&drawing);
    Drawing *d = copy;
    const auto measure = KERNEL
    {
        const Shape *volatile embedded = &d->inline_square;
        int counted = 0;
        d->counter->count(counted);
        d->result = embedded->area() + static_cast<float>(counted);
        for (const auto &shape : view(d->shapes))
            d->result += get(shape)->area() + get(shape)->bounds(1000).height;
        cudagen::swap(view(d->shapes)[0], view(d->shapes)[1]);
    };
    run(measure);
    copy.from_device(&drawing);
    assert_true(drawing.result == 900 + 4 + 129 + 3005 && drawing.counter->step == 2);
    assert_true(drawing.shapes[1]->kind() == "square" && drawing.shapes[0]->area() == 20);

    drawing.inline_square.side = 0;
    copy.update_device(&drawing);
    run(measure);
    const auto clone = copy.clone();
    assert_true(clone->result == 8 + 129 + 3005);
    assert_true(clone->shapes[0]->kind() == "square" && clone->shapes[0]->label == long_text);
    assert_ptr_equal(dynamic_cast<Shape *>(clone->counter), clone->shapes[1].get());
    const Logger *volatile logger = &clone->logged.loggers[1];
    assert_int_equal(logger->level(), 30);
}

inline void a_root_follows_its_dynamic_type(void **)
{
    const Drawing drawing = make_drawing();
    const device_copy<Counter> copy(drawing.counter);
    Counter *d = copy;
    run(KERNEL {
        int counted = 0;
        d->count(counted);
        d->step = counted;
    });
    copy.from_device(drawing.counter);
    assert_int_equal(drawing.counter->step, 4);
    const auto clone = copy.clone();
    assert_true(dynamic_cast<Strip &>(*clone).area() == 20);
}

inline void other_dynamic_types_are_named(void **)
{
    Drawing drawing = make_drawing();
    drawing.shapes.push_back(std::make_unique<Undescribed>());
    assert_refused(CUDAGEN_ERROR_HOST_DATA, "is a Undescribed",
                   [&] { device_copy<Drawing> copy(&drawing); });
    drawing.shapes.back() = std::make_unique<Constant<char>>();
    assert_refused(CUDAGEN_ERROR_HOST_DATA, "extern Constant<char>;",
                   [&] { device_copy<Drawing> copy(&drawing); });
}

inline void an_overwritten_table_does_not_return(void **)
{
    Logger logger;
    const device_copy<Logger> copy(&logger);
    Logger *d = copy;
    run(KERNEL { cudagen_detail::word_at<uintptr_t>(d, 0) = 0; });
    assert_refused(CUDAGEN_ERROR_DEVICE_DATA, "virtual table", [&] { copy.from_device(&logger); });
    const Logger *volatile host = &logger;
    assert_int_equal(host->level(), 30);
}

inline void a_resend_takes_new_dynamic_types(void **)
{
    Drawing drawing;
    device_copy<Drawing> copy(&drawing);
    drawing = make_drawing();
    copy.resend(&drawing);
    Drawing *d = copy;
    run(KERNEL { d->result = get(view(d->shapes)[2])->area(); });
    copy.pull(&drawing.result);
    assert_true(drawing.result == 100);
}
