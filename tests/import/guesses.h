/* Lengths that only names and comments give. */
struct material {
    float shine;
};

struct model {
    int n, stride, names_count, m_numWeights;
    char *title;
    char **names;
    float *m_weights;
    struct material *material;
    int *offsets;  /* column starts, size n + 1 */
    int *counts;   /* (n - 1 long) */
    float *cube;   /* cube[n * n * n] */
    float *corner; /* length 3 */
    float *table;  /* size n * width, with a width that is no field */
    float *square; /* size n x stride */
    int *either;   /* starts (size n + 1) or indices (size stride) */
};
