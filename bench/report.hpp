// The output: Markdown tables on stdout, the targets, and the chart.
#pragma once

#include <string>
#include <vector>

// Three significant digits and no exponent; a dash for NaN, which stands for "not measured".
std::string figure(double value);

void print_heading(const char *title, const char *text, const std::vector<const char *> &columns);
void print_row(const std::string &label, const std::vector<double> &figures);

class Targets
{
  public:
    void record(const std::string &target, const std::string &result, bool met);
    void at_least(const std::string &what, double goal, const std::string &label, double ratio);
    void at_most(const std::string &what, double goal, const std::string &label, double ratio);
    void print() const;

  private:
    struct Target {
        std::string text, results;
        size_t met, count;
    };
    std::vector<Target> targets_;
};

// Milliseconds in one direction.
struct Comparison {
    double pinned, pageable, hand, generated;
};

struct ChartRow {
    const char *shape;
    double megabytes;
    Comparison send, fetch;
};

void write_chart(const char *path, const std::string &hardware, const std::vector<ChartRow> &rows);
