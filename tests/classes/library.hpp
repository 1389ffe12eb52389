// Classes as people write them. None of them knows of cudagen, but for the mark on device methods.
#pragma once

#include <cudagen.h>

#include <array>
#include <atomic>
#include <complex>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct Zone {
    int id;
    std::vector<double> heat;
};

struct Row {
    float *cells;
};

struct Containers {
    std::vector<Zone> zones;
    std::vector<std::vector<int>> rows;
    std::vector<std::string> words;
    std::string name;
    std::string_view motto;
    std::vector<bool> flags;
    std::array<std::vector<short>, 2> halves;
    std::pair<char, std::vector<int>> tagged;
    std::optional<Zone> spare;
    std::optional<int> answer;
    std::complex<double> phase;
    std::atomic<int> hits;
    std::vector<Zone *> favourites;
    std::array<int, 2> sides;
    std::unique_ptr<float[]> grid;
    int *per_word;
    std::vector<Row> table;
    std::map<int, std::string> index;
};

struct Directions {
    int has_mask;
    std::vector<int> input, output, mask;
    std::vector<std::string> labels;
};

struct Tree {
    int key;
    std::unique_ptr<Tree> left, right;
};

struct Counting {
    int *calls;
    void operator()(Zone *zone) const
    {
        ++*calls;
        delete zone;
    }
};

struct Peer : std::enable_shared_from_this<Peer> {
    int value = 0;
    std::weak_ptr<Peer> back;
};

struct Owners {
    std::shared_ptr<Peer> first, second;
    std::weak_ptr<Peer> watched;
    std::unique_ptr<Zone, Counting> counted;
};

struct Lookup {
    const Zone &zone;
    char tag;
    int &total;
    float *per_id;
};

template <typename T, int N> class SmallList
{
    int n = 0;
    T *more = nullptr;
    T first[N] = {};

  public:
    void assign(const T *values, int count, T *room)
    {
        n = count;
        more = room;
        for (int i = 0; i < n; i++)
            (*this)[i] = values[i];
    }
    CUDAGEN_HOST_DEVICE T &operator[](int i)
    {
        return i < N ? first[i] : more[i - N];
    }
};

template <class T, class Index> struct Run {
    Index n;
    T *items;
};

template <class T> struct Named : Run<T, int> {
    char *initials;
};

class Secretive
{
    enum class Mode : short { plain, doubled };
    struct Cell {
        int value;
        Cell *next;
    };
    Mode mode = Mode::doubled;
    Cell cells[2] = {{1, &cells[1]}, {20, nullptr}};
    Cell *head = cells;

  public:
    SmallList<float, 2> weights;
    SmallList<std::string, 1> names;
    CUDAGEN_HOST_DEVICE int sum() const
    {
        return (head->value + head->next->value) * (mode == Mode::doubled ? 2 : 1);
    }
};

struct Size {
    CUDAGEN_HOST_DEVICE Size(float w, float h) : width(w), height(h)
    {
    }
    float width, height;
};

struct Shape {
    virtual ~Shape() = default;
    CUDAGEN_HOST_DEVICE virtual float area() const = 0;
    CUDAGEN_HOST_DEVICE virtual Size bounds(float margin) const noexcept
    {
        return {margin, margin};
    }
    virtual std::string kind() const
    {
        return "shape";
    }
    std::string label;
};

struct Counter {
    virtual ~Counter() = default;
    CUDAGEN_HOST_DEVICE virtual void count(int &total) = 0;
    int step = 1;
};

struct Square : Shape {
    float side = 0;
    CUDAGEN_HOST_DEVICE float area() const override
    {
        return side * side;
    }
    std::string kind() const override
    {
        return "square";
    }
};

struct Strip final : Shape, Counter {
    std::unique_ptr<float> length;
    float width = 0;
    CUDAGEN_HOST_DEVICE float area() const override;
    CUDAGEN_HOST_DEVICE Size bounds(float margin) const noexcept override
    {
        return {width + margin, area() / width + margin};
    }
    CUDAGEN_HOST_DEVICE void count(int &total) override
    {
        total += step++ * static_cast<int>(width);
    }
};

template <class T> struct Constant : Shape {
    T value = 0;
    CUDAGEN_HOST_DEVICE float area() const override
    {
        return static_cast<float>(value);
    }
};

struct Undescribed : Square {
};

struct Logger {
    virtual ~Logger() = default;
    virtual int level() const
    {
        return 10 * verbosity;
    }
    int verbosity = 3;
};

struct Logged {
    Logger loggers[2];
};

struct Drawing {
    std::vector<std::unique_ptr<Shape>> shapes;
    Counter *counter = nullptr;
    Square inline_square;
    Logged logged;
    float result = 0;
};

struct Survey {
    std::string title;
    std::vector<float> marks;
    std::vector<std::vector<int>> answers;
    std::vector<std::string> notes;
    std::unique_ptr<Tree> tree;
};
