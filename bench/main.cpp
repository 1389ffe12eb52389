// Measures cudagen beside its peers. `--help` lists the options.
#include "sections.hpp"

#include <algorithm>
#include <getopt.h>
#include <stdexcept>

namespace
{
struct Request {
    Run run;
    std::vector<Section> sections;
    const char *chart = nullptr;
    bool first_call = false, help = false;
};

void print_help()
{
    std::printf("Usage: cudagen-bench [OPTION]...\n"
                "Prints Markdown tables of cudagen's transfers beside their peers.\n\n"
                "  -s, --shapes=A,B    only these shapes\n"
                "  -o, --only=A,B      only these tables\n"
                "  -x, --scale=FACTOR  multiply every size (default 1)\n"
                "  -n, --samples=N     runs for a median, at most (default 15)\n"
                "  -t, --threads=N     for cudagen and hand packing (default: their own)\n"
                "  -c, --chart=FILE    draw the warm table as SVG\n\n"
                "CUDAGEN_DEVICE=host runs without a GPU.\n\nShapes:");
    for (const Shape &shape : all_shapes)
        std::printf(" %s", shape.name);
    std::printf("\n\nTables:\n");
    for (const Section &section : all_sections)
        std::printf("  %-12s %s\n", section.name, section.summary);
}

template <class Named>
void choose(std::vector<Named> &chosen, const std::vector<Named> &all, char *names)
{
    while (const char *name = strsep(&names, ",")) {
        const auto found = std::find_if(all.begin(), all.end(), [&](const Named &known) {
            return std::strcmp(known.name, name) == 0;
        });
        if (found == all.end())
            throw std::invalid_argument(std::string("unknown name '") + name + "'");
        chosen.push_back(*found);
    }
}

double parse_number(const char *text, double least, double most)
{
    char *end = nullptr;
    const double number = std::strtod(text, &end);
    if (end == text || *end != '\0' || !(number >= least && number <= most))
        throw std::invalid_argument(std::string("bad number '") + text + "'");
    return number;
}

Request parse(int argc, char **argv)
{
    static const option options[] = {
        {"shapes", required_argument, nullptr, 's'},
        {"only", required_argument, nullptr, 'o'},
        {"scale", required_argument, nullptr, 'x'},
        {"samples", required_argument, nullptr, 'n'},
        {"threads", required_argument, nullptr, 't'},
        {"chart", required_argument, nullptr, 'c'},
        {"first-call", no_argument, nullptr, 'f'},
        {"help", no_argument, nullptr, 'h'},
        {nullptr, 0, nullptr, 0},
    };
    Request request;
    for (int letter; (letter = getopt_long(argc, argv, "s:o:x:n:t:c:h", options, nullptr)) != -1;) {
        switch (letter) {
        case 's':
            choose(request.run.shapes, all_shapes, optarg);
            break;
        case 'o':
            choose(request.sections, all_sections, optarg);
            break;
        case 'x':
            request.run.scale = parse_number(optarg, 1e-9, 100);
            break;
        case 'n':
            request.run.samples = static_cast<size_t>(parse_number(optarg, 1, 1e6));
            break;
        case 't':
            request.run.threads = static_cast<size_t>(parse_number(optarg, 0, 1024));
            break;
        case 'c':
            request.chart = optarg;
            break;
        case 'f':
            request.first_call = true;
            break;
        case 'h':
            request.help = true;
            break;
        default:
            throw std::invalid_argument("bad usage");
        }
    }
    if (optind < argc)
        throw std::invalid_argument(std::string("unexpected '") + argv[optind] + "'");
    if (request.sections.empty())
        request.sections = all_sections;
    return request;
}

int measure(Request &request)
{
    Run &run = request.run;
    const std::string hardware = start_device() + ", " + std::to_string(processors()) + " cores";
    if (request.first_call) {
        print_first_calls(run, run.shapes.at(0));
        return 0;
    }

    std::printf("Measured on %s, CUDA %d.%d, at scale %g. Every transfer is checked by following "
                "every pointer.\n",
                hardware.c_str(), CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, run.scale);
    for (const Section &section : request.sections)
        section.print(run);
    run.targets.print();
    if (request.chart != nullptr) {
        if (run.chart.empty())
            throw std::runtime_error("the chart needs the warm table");
        write_chart(request.chart, hardware, run.chart);
    }
    return run.failed ? 1 : 0;
}
} // namespace

int main(int argc, char **argv)
{
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    try {
        Request request = parse(argc, argv);
        if (!request.help)
            return measure(request);
        print_help();
        return 0;
    } catch (const std::invalid_argument &error) {
        std::fprintf(stderr, "cudagen-bench: %s; see --help\n", error.what());
        return 2;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "cudagen-bench: %s\n", error.what());
        return 1;
    }
}
