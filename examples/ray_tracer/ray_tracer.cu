// Renders one scene on the device and on the host, with the same classes, and compares the
// pictures. Usage: ray_tracer [PICTURE.ppm]
#include "../launch.cuh"
#include "world_cudagen.hpp"

#include <fstream>

CUDAGEN_HOST_DEVICE Hit first_hit(const Scene &scene, const Ray &ray)
{
    Hit nearest = {60, {}, nullptr};
    for (const auto &shape : cudagen::view(scene.shapes))
        cudagen::get(shape)->meet(ray, nearest);
    return nearest;
}

CUDAGEN_HOST_DEVICE Vector trace(const Scene &scene, Ray ray)
{
    const Vector sun = normalized({-0.5, 0.8, -0.4});
    Vector seen = {};
    double weight = 1;
    for (int bounce = 0; bounce < 5 && weight > 0; bounce++) {
        const Hit hit = first_hit(scene, ray);
        if (hit.material == nullptr)
            return seen +
                   weight * Vector{0.7 - 0.3 * ray.direction.y, 0.8 - 0.2 * ray.direction.y, 1};
        const Vector point = ray.origin + hit.distance * ray.direction;
        const bool is_lit = first_hit(scene, {point, sun}).material == nullptr;
        const double light = 0.25 + (is_lit ? 0.75 * fmax(dot(hit.normal, sun), 0.0) : 0);
        const double reflected = hit.material->reflectance();
        seen = seen + weight * (1 - reflected) * light * hit.material->colour(point);
        weight *= reflected;
        ray = {point, ray.direction - 2 * dot(ray.direction, hit.normal) * hit.normal};
    }
    return seen;
}

CUDAGEN_HOST_DEVICE void shade(size_t pixel, Scene *scene)
{
    const int column = static_cast<int>(pixel) % scene->width,
              row = static_cast<int>(pixel) / scene->width;
    const Vector through = {column + 0.5 - scene->width / 2.0, scene->height / 3.0 - row - 0.25,
                            1.1 * scene->height};
    const Vector colour = trace(*scene, {{0.137, 2.3, -7.21}, normalized(through)});
    const double channels[] = {colour.x, colour.y, colour.z};
    for (size_t i = 0; i < 3; i++)
        cudagen::view(scene->pixels)[3 * pixel + i] =
            static_cast<unsigned char>(255 * fmin(channels[i], 1.0) + 0.3);
}

static Scene make_scene(int width, int height)
{
    Scene scene = {"A ring of spheres",
                   {},
                   {},
                   width,
                   height,
                   std::vector<unsigned char>(3 * static_cast<size_t>(width * height))};
    scene.materials = {
        std::make_shared<Tiles>(std::vector<Vector>{{0.9, 0.9, 0.9}, {0.3, 0.3, 0.35}}),
        std::make_shared<Metal>(Vector{0.9, 0.9, 0.9}, 0.8),
        std::make_shared<Paint>(Vector{0.9, 0.2, 0.2}),
        std::make_shared<Metal>(Vector{0.9, 0.7, 0.2}, 0.4),
        std::make_shared<Paint>(Vector{0.2, 0.4, 0.9})};
    scene.shapes.push_back(std::make_unique<Floor>(*scene.materials[0]));
    scene.shapes.push_back(std::make_unique<Sphere>(Vector{0, 1.3, 0}, 1.3, scene.materials[1]));
    for (size_t i = 0; i < 12; i++) {
        const double angle = M_PI / 6 * static_cast<double>(i);
        scene.shapes.push_back(std::make_unique<Sphere>(
            Vector{2.8 * cos(angle), 0.45, 2.8 * sin(angle)}, 0.45, scene.materials[2 + i % 3]));
    }
    return scene;
}

int main(int argc, char **argv)
try {
    start_device();
    Scene scene = make_scene(480, 270), expected = make_scene(480, 270);
    const size_t count = scene.pixels.size() / 3;
    {
        const cudagen::device_copy<Scene> copy(&scene);
        launch<shade>(count, copy.get());
        copy.from_device(&scene);
    }
    for (size_t pixel = 0; pixel < count; pixel++)
        shade(pixel, &expected);
    require(scene.pixels == expected.pixels, "the device's picture differs from the host's");
    printf("%s: all %zu pixels are the host's.\n", scene.title.c_str(), count);

    if (argc > 1) {
        std::ofstream file(argv[1], std::ios::binary);
        file << "P6\n"
             << scene.width << ' ' << scene.height << "\n255\n"
             << std::string(scene.pixels.begin(), scene.pixels.end()) << std::flush;
        require(file.good(), "cannot write the picture");
    }
    cudagen_release_caches();
} catch (const cudagen::error &failure) {
    require(false, failure.what());
}
