#include "sampler/classic.h"

void classic_init(Classic *classic, int dim, Arena *arena) {
    box_init(&classic->box, dim, arena);
    classic->normals = arena_doubles(arena, normals_room(dim));
}

bool classic_sweep(Classic *classic, Walker *walker, Growth growth, const double *widths) {
    Line *line = &classic->line;
    RESUMABLE(classic) {
        line->direction = NULL;
        line->growth = growth;
        line->lookahead = 0;
        for (line->coordinate = 0; line->coordinate < walker->dim; line->coordinate++) {
            line->width = widths[line->coordinate];
            AWAIT(classic, line_move(line, walker));
        }
    }
    return OVER(classic);
}

/* Random-walk Metropolis, with independent normal steps. */
static bool metropolis(Classic *classic, Walker *walker, const double *sds) {
    RESUMABLE(classic) {
        walker_normals(walker, classic->normals);
        for (int j = 0; j < walker->dim; j++)
            walker->probe[(size_t)j * BATCH] = walker->point[j] + sds[j] * classic->normals[j];
        walker_ask(walker, 1);
        YIELD(classic);
        if (walker->values[0] >= walker->log_density - walker_exponential(walker))
            walker_accept(walker, walker->probe, 0, walker->values[0]);
    }
    return OVER(classic);
}

bool classic_iteration(Classic *classic, Walker *walker, enum mcmc_method method,
                       const double *widths) {
    if (method == MCMC_METHOD_METROPOLIS)
        return metropolis(classic, walker, widths);
    if (method == MCMC_METHOD_HYPERRECTANGLE && walker->dim > 1)
        return box_move(&classic->box, walker, widths, SHRINK_LIMIT);
    Growth growth = method == MCMC_METHOD_DOUBLING ? GROW_DOUBLING : GROW_STEPPING_OUT;
    return classic_sweep(classic, walker, growth, widths);
}
