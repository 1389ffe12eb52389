/* A train pulls out of a station. The device finds where each of its parts is in each frame. */
#include "../example.h"
#include "bounds.h"
#include "scene_cudagen.h"

enum { n_frames = 48, n_wagons = 40, wagon_length = 12, hidden_wagon = 7 };

static float body_corners[][3] = {{0, -1, 1}, {10, -1, 1}, {10, 1, 1}, {0, 1, 1}, {5, 0, 4}};
static const struct mesh body = {sizeof body_corners / sizeof *body_corners, body_corners};

/* Puts a node at `x` in the first frame, from where it moves `speed` a frame. */
static struct node *place(struct node *node, int x, int speed)
{
    for (int frame = 0; frame < n_frames; frame++)
        node->offsets[frame][0] = (float)(x + speed * frame);
    return node;
}

static void build_train(struct scene *scene)
{
    struct node *train = place(scene_add(scene, NULL, "train"), 100, 3);
    for (int number = n_wagons - 1; number >= 0; number--) {
        char name[32];
        snprintf(name, sizeof name, "wagon %d", number);
        struct node *wagon = place(scene_add(scene, train, name), -wagon_length * number, 0);
        wagon->kind = SHAPE_MESH;
        wagon->shape.mesh = &body;

        struct node *ball = place(scene_add(scene, wagon, "loose ball"), 9, -1);
        ball->kind = SHAPE_SPHERE;
        ball->shape.radius = 0.5F;
    }
}

static void check_box(const struct box *found, struct box expected)
{
    for (int axis = 0; axis < 3; axis++) {
        require(found->low[axis] == expected.low[axis] && found->high[axis] == expected.high[axis],
                "a node has the wrong bounds");
    }
}

static void check_train(const struct node *train)
{
    const struct box unseen = {{0, 0, 0}, {0, 0, 0}};
    const struct node *wagon = train->first_child;
    for (int number = 0; number < n_wagons; number++, wagon = wagon->next_sibling) {
        for (int frame = 0; frame < n_frames; frame++) {
            const float x = (float)(100 + 3 * frame - wagon_length * number);
            const float ball_x = x + (float)(9 - frame);
            const struct box wagon_box = {{x, -1, 1}, {x + 10, 1, 4}};
            const struct box ball_box = {{ball_x - 0.5F, -0.5F, -0.5F},
                                         {ball_x + 0.5F, 0.5F, 0.5F}};
            const int hidden = number == hidden_wagon;
            check_box(&wagon->bounds[frame], hidden ? unseen : wagon_box);
            check_box(&wagon->first_child->bounds[frame], hidden ? unseen : ball_box);
        }
    }
}

int main(void)
{
    bounds_start_device();
    struct scene scene = {.n_frames = n_frames, .hidden = "wagon 7", .log = stdout};
    build_train(&scene);

    struct scene *device;
    check(scene_to_device(&device, &scene, 1));
    bounds_compute(device, scene.n_nodes * n_frames);
    check(scene_from_device(&scene, device));
    fprintf(scene.log, "%zu nodes, %d frames, %zu bytes on the device\n", scene.n_nodes, n_frames,
            cudagen_size(device));
    check(cudagen_free(device));

    check_train(scene.nodes[0]);
    const struct node *first = scene.nodes[0]->first_child;
    fprintf(scene.log, "In the last frame, %s reaches from x = %g to %g\n", first->name,
            first->bounds[n_frames - 1].low[0], first->bounds[n_frames - 1].high[0]);
    scene_clear(&scene);
    cudagen_release_caches();
    return 0;
}
