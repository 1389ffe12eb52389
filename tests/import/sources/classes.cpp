// Constructors, methods, default initialisers and templates that allocate.
#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace sim
{

struct Settings {
    double step = 0.1;
};

class Grid
{
  public:
    Grid(int width, int height)
        : width_(width), height_(height), cells_(new float[width * height]())
    {
        edges_ = new float[2 * (width_ + height_)];
    }
    Grid(Grid &&other) noexcept
        : width_(other.width_), height_(other.height_), cells_(other.cells_), edges_(other.edges_)
    {
        other.cells_ = other.edges_ = nullptr;
    }
    ~Grid()
    {
        delete[] cells_;
        delete[] edges_;
    }
    void swap(Grid &other)
    {
        std::swap(width_, other.width_);
        std::swap(height_, other.height_);
        std::swap(cells_, other.cells_);
        std::swap(edges_, other.edges_);
    }

  private:
    int width_, height_;
    float *cells_;
    float *edges_ = nullptr;
    Settings *settings_ = new Settings;
    int *one_ = new int(7);
};

struct Tally {
    int n = 0;
    long *counts = nullptr;
};

static void allocate(long *&counts, int n)
{
    counts = new long[std::max(n, 1)]{};
}

void prepare(Tally &tally, int n)
{
    tally.n = n;
    allocate(tally.counts, n);
}

// A container's size is the same until something changes the container.
struct Copy {
    std::size_t n;
    double *same, *view, *stale, *doubled;
};

void copy(std::vector<Copy> &copies, int i, std::vector<double> &values)
{
    copies[i].n = values.size();
    copies[i].same = new double[values.size()];
    copies[i].view = values.data();
}

void copy_late(Copy &copy, std::vector<double> &values, std::size_t count)
{
    copy = {values.size(), nullptr, nullptr, nullptr, nullptr};
    values.push_back(0);
    copy.stale = new double[values.size()];
    const auto twice = [&] { count *= 2; };
    count = copy.n;
    twice();
    copy.doubled = new double[count];
}

} // namespace sim
