/* A header that has moved on since mesh.idl was written. */
typedef float real;

typedef struct {
    int colour;
    float width;
} style;

typedef struct {
    int n_points, n_faces, kind;
    float *points;
    real *normals;
    float *weights;
    style outline;
    union {
        long number;
        int *indices;
        char *label;
    } extra;
} mesh;

typedef struct {
    int version, id;
    void *hidden;
} tag;

typedef struct {
    int added;
    short low, high;
} range;
