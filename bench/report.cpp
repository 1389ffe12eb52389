#include "report.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <stdexcept>

std::string figure(double value)
{
    if (std::isnan(value))
        return "-";
    const int decimals = value > 0 ? 2 - static_cast<int>(std::floor(std::log10(value))) : 0;
    char text[32];
    std::snprintf(text, sizeof text, "%.*f", std::clamp(decimals, 0, 6), value);
    return text;
}

void print_heading(const char *title, const char *text, const std::vector<const char *> &columns)
{
    std::printf("\n### %s\n\n%s\n\n|", title, text);
    for (const char *column : columns)
        std::printf(" %s |", column);
    std::printf("\n|---|");
    for (size_t i = 1; i < columns.size(); i++)
        std::printf("--:|");
    std::printf("\n");
}

void print_row(const std::string &label, const std::vector<double> &figures)
{
    std::printf("| %-9s |", label.c_str());
    for (const double value : figures)
        std::printf(" %6s |", figure(value).c_str());
    std::printf("\n");
}

void Targets::record(const std::string &target, const std::string &result, bool met)
{
    auto found = std::find_if(targets_.begin(), targets_.end(),
                              [&](const Target &known) { return known.text == target; });
    if (found == targets_.end())
        found = targets_.insert(found, {target, "", 0, 0});
    found->results += (found->count++ > 0 ? ", " : "") + (met ? result : "**" + result + "**");
    found->met += met;
}

void Targets::at_least(const std::string &what, double goal, const std::string &label, double ratio)
{
    record(what + ": at least " + figure(goal), label + " " + figure(ratio), ratio >= goal);
}

void Targets::at_most(const std::string &what, double goal, const std::string &label, double ratio)
{
    record(what + ": at most " + figure(goal), label + " " + figure(ratio), ratio <= goal);
}

void Targets::print() const
{
    std::printf("\n### Targets\n\nMisses are in bold.\n\n| Target | Met | Measured |\n"
                "|---|---|---|\n");
    for (const Target &target : targets_)
        std::printf("| %s | %zu of %zu | %s |\n", target.text.c_str(), target.met, target.count,
                    target.results.c_str());
}

// The chart has no background, so its colours are mid-tones that stand out from white and black.
namespace
{
constexpr const char *ink = "#768390";
constexpr double margin = 110, panel_width = 350, longest_bar = 280;
constexpr double top = 74, row_height = 48, bar_height = 12;

struct Series {
    const char *name, *colour;
    double Comparison::*time;
};

constexpr Series all_series[] = {
    {"cudagen", "#2f81f7", &Comparison::generated},
    {"packed by hand, all threads", "#db7b2b", &Comparison::hand},
    {"one pageable cudaMemcpy", "#8c959f", &Comparison::pageable},
};

void draw_text(FILE *svg, double x, double y, const std::string &text, const char *style = "")
{
    std::fprintf(svg, "<text x='%.1f' y='%.1f' %s>%s</text>\n", x, y, style, text.c_str());
}

void draw_bar(FILE *svg, double x, double y, double width, const char *colour)
{
    std::fprintf(svg, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' rx='2' fill='%s'/>\n", x,
                 y, width, bar_height - 1, colour);
}

void draw_floor(FILE *svg, double x, double y, double height)
{
    std::fprintf(svg, "<path d='M%.1f %.1fv%.1f' stroke='#2da44e' stroke-width='2'/>\n", x, y,
                 height);
}

// Each group is scaled to its slowest bar.
void draw_group(FILE *svg, double x, double y, const Comparison &times)
{
    const double scale =
        longest_bar / std::max({times.generated, times.hand, times.pageable, times.pinned});
    double bar_y = y;
    for (const Series &series : all_series) {
        const double time = times.*series.time;
        draw_bar(svg, x, bar_y, time * scale, series.colour);
        draw_text(svg, x + std::max(time, times.pinned) * scale + 5, bar_y + 10, figure(time),
                  "font-size='11'");
        bar_y += bar_height;
    }
    draw_floor(svg, x + times.pinned * scale, y - 2, bar_y - y + 3);
}

void draw_legend(FILE *svg)
{
    double x = 10;
    for (const Series &series : all_series) {
        draw_bar(svg, x, 29, 14, series.colour);
        draw_text(svg, x + 20, 39, series.name);
        x += 40 + 7 * static_cast<double>(std::strlen(series.name));
    }
    draw_floor(svg, x + 12, 27, 15);
    draw_text(svg, x + 20, 39, "the link: one pinned copy");
}
} // namespace

void write_chart(const char *path, const std::string &hardware, const std::vector<ChartRow> &rows)
{
    const auto failure = [&] {
        return std::runtime_error(std::string(path) + ": " + std::strerror(errno));
    };
    FILE *svg = std::fopen(path, "w");
    if (svg == nullptr)
        throw failure();
    const char *const bold = "font-weight='bold'";
    std::fprintf(svg,
                 "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %.0f %.0f' width='%.0f' "
                 "font-family='sans-serif' font-size='13' fill='%s'>\n",
                 margin + 2 * panel_width, top + row_height * static_cast<double>(rows.size()),
                 margin + 2 * panel_width, ink);
    draw_text(svg, 10, 16, "Milliseconds on " + hardware + "; shorter is faster", bold);
    draw_legend(svg);
    draw_text(svg, margin, top - 10, "To the device", bold);
    draw_text(svg, margin + panel_width, top - 10, "Back to the host", bold);
    double y = top;
    for (const ChartRow &row : rows) {
        draw_text(svg, 10, y + 15, row.shape, bold);
        draw_text(svg, 10, y + 30, figure(row.megabytes) + " MB", "font-size='11'");
        draw_group(svg, margin, y, row.send);
        draw_group(svg, margin + panel_width, y, row.fetch);
        y += row_height;
    }
    std::fprintf(svg, "</svg>\n");
    if (std::fclose(svg) != 0)
        throw failure();
}
