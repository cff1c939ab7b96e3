#include "sampler/walker.h"

void walker_init(Walker *walker, int dim, Isa isa, Rng rng, Arena *arena) {
    *walker = (Walker){.dim = dim, .isa = isa, .rng = rng};
    walker->wide_rng = wide_rng_start(&walker->rng);
    walker->point = arena_doubles(arena, dim);
    walker->gradient = arena_doubles(arena, dim);
    walker->probe = arena_doubles(arena, (size_t)dim * BATCH);
}

void walker_normals(Walker *walker, double *normals) {
    SIMD_PICK(walker->isa, fill_normal)(&walker->wide_rng, normals, normals_room(walker->dim));
}
