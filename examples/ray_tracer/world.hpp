// A scene as a CPU program would hold it: virtual shapes and materials, in vectors of smart
// pointers. Its only concessions to the GPU are CUDAGEN_HOST_DEVICE, cudagen::view and
// cudagen::get.
#pragma once

#include <cudagen.hpp>

#include <cmath>
#include <memory>
#include <string>
#include <vector>

struct Vector {
    double x, y, z;
};

CUDAGEN_HOST_DEVICE inline Vector operator+(Vector a, Vector b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
CUDAGEN_HOST_DEVICE inline Vector operator-(Vector a, Vector b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
CUDAGEN_HOST_DEVICE inline Vector operator*(double factor, Vector a)
{
    return {factor * a.x, factor * a.y, factor * a.z};
}
CUDAGEN_HOST_DEVICE inline double dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
CUDAGEN_HOST_DEVICE inline Vector normalized(Vector a)
{
    return 1 / sqrt(dot(a, a)) * a;
}

struct Ray {
    Vector origin, direction;
};

class Material
{
  public:
    virtual ~Material() = default;
    CUDAGEN_HOST_DEVICE virtual Vector colour(Vector point) const = 0;
    CUDAGEN_HOST_DEVICE virtual double reflectance() const
    {
        return 0;
    }
};

class Paint : public Material
{
  public:
    explicit Paint(Vector colour) : colour_(colour)
    {
    }
    CUDAGEN_HOST_DEVICE Vector colour(Vector) const override
    {
        return colour_;
    }

  private:
    Vector colour_;
};

class Metal : public Paint
{
  public:
    Metal(Vector tint, double polish) : Paint(tint), polish_(polish)
    {
    }
    CUDAGEN_HOST_DEVICE double reflectance() const override
    {
        return polish_;
    }

  private:
    double polish_;
};

class Tiles : public Material
{
  public:
    explicit Tiles(std::vector<Vector> palette) : palette_(std::move(palette))
    {
    }
    CUDAGEN_HOST_DEVICE Vector colour(Vector point) const override
    {
        const auto palette = cudagen::view(palette_);
        const auto tile = static_cast<size_t>(fabs(floor(point.x) + floor(point.z)));
        return palette[tile % palette.size()];
    }

  private:
    std::vector<Vector> palette_;
};

struct Hit {
    double distance;
    Vector normal;
    const Material *material;
};

// A ray that starts on a surface must not meet that surface at once.
constexpr double least_distance = 1e-6;

class Shape
{
  public:
    virtual ~Shape() = default;
    // Replaces `nearest` if the ray meets this shape before it.
    CUDAGEN_HOST_DEVICE virtual void meet(const Ray &ray, Hit &nearest) const = 0;
};

class Sphere : public Shape
{
  public:
    Sphere(Vector centre, double radius, std::shared_ptr<Material> material)
        : centre_(centre), radius_(radius), material_(std::move(material))
    {
    }
    CUDAGEN_HOST_DEVICE void meet(const Ray &ray, Hit &nearest) const override
    {
        const Vector offset = centre_ - ray.origin;
        const double along = dot(offset, ray.direction);
        const double square = along * along - dot(offset, offset) + radius_ * radius_;
        const double distance = square > 0 ? along - sqrt(square) : 0;
        if (distance > least_distance && distance < nearest.distance)
            nearest = {distance, normalized(distance * ray.direction - offset),
                       cudagen::get(material_)};
    }

  private:
    Vector centre_;
    double radius_;
    std::shared_ptr<Material> material_;
};

class Floor : public Shape
{
  public:
    explicit Floor(const Material &material) : material_(material)
    {
    }
    CUDAGEN_HOST_DEVICE void meet(const Ray &ray, Hit &nearest) const override
    {
        const double distance = ray.direction.y < 0 ? -ray.origin.y / ray.direction.y : 0;
        if (distance > least_distance && distance < nearest.distance)
            nearest = {distance, {0, 1, 0}, &material_};
    }

  private:
    const Material &material_;
};

struct Scene {
    std::string title;
    std::vector<std::shared_ptr<Material>> materials;
    std::vector<std::unique_ptr<Shape>> shapes;
    int width, height;
    // Red, green and blue, row by row.
    std::vector<unsigned char> pixels;
};
