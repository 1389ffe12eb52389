// A class of each kind that is made of containers and smart pointers alone.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

namespace geo
{

using real = float;
enum class Finish : short { matte, glossy };

struct Material {
    std::array<real, 3> colour;
    Finish finish = Finish::matte;
};

class Shape
{
  public:
    virtual ~Shape() = default;
    BOTH virtual float area() const = 0;
    virtual void print() const;

  protected:
    std::string label;
};

class Sphere final : public Shape
{
    float radius = 1;
    const Material &material;

  public:
    explicit Sphere(const Material &chosen);
    BOTH float area() const override;
};

struct Group : Shape {
    std::vector<std::unique_ptr<Shape>> parts;
    BOTH float area() const override;
};

template <typename T> struct Tagged {
    T tag;
};

template <typename T, int N> struct Samples : Tagged<int> {
    std::vector<T> rest;
    T first[N];
};

template <typename T> using List = std::vector<T>;

struct Recycler {
    void operator()(Material *) const;
};

class Scene : public std::enable_shared_from_this<Scene>
{
    struct Camera {
        real zoom;
    };
    using Rows = std::vector<std::vector<int>>;

    static int count;
    std::shared_ptr<Shape> top;
    std::weak_ptr<Shape> chosen;
    Rows rows;
    List<real> weights;
    Samples<double, 2> samples;
    std::unique_ptr<Camera> camera;
    std::optional<std::pair<int, std::string>> title;
    std::vector<bool> flags;
    std::vector<Shape *> visible;
    std::unique_ptr<Material, Recycler> spare;
    mutable std::mutex lock;
};

} // namespace geo
