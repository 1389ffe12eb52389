// The benchmark's tables.
#pragma once

#include "report.hpp"
#include "workload.hpp"

struct Run {
    // Empty unless the user chose some.
    std::vector<Shape> shapes;
    double scale = 1;
    size_t threads = 0, samples = 15;

    Targets targets;
    std::vector<ChartRow> chart;
    bool failed = false;
};

struct Section {
    const char *name, *summary;
    void (*print)(Run &run);
};

extern const std::vector<Section> all_sections;

// What the section on first calls runs in each fresh process, under --first-call.
void print_first_calls(const Run &run, const Shape &shape);
