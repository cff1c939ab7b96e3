#include "sampler/walk.h"

#include <math.h>
#include <string.h>

#define AXIS_WIDTH 2.5
#define STRAY_LOG_WEIGHT 6.0

void walk_init(Walk *walk, int dim, Arena *arena) {
    classic_init(&walk->classic, dim, arena);
    global_init(&walk->global, dim, arena);

    trajectory_init(&walk->trajectory, dim, arena);
    walk->direction = arena_doubles(arena, dim);
    walk->before = arena_doubles(arena, dim);
    walk->stray = arena_doubles(arena, dim);
    walk->tally.jumps = arena_doubles(arena, (size_t)MOVE_KINDS * dim);
}

void walk_reset(Walk *walk, int dim, bool measuring) {
    global_reset(&walk->global);
    walk->trajectory.tally = (TrajectoryTally){0};
    walk->measuring = measuring;
    walk->tally = (Tally){.jumps = walk->tally.jumps};
    memset(walk->tally.jumps, 0, (size_t)MOVE_KINDS * dim * sizeof(double));
    walk->visited = walk->proposed = (Samples){0};
    walk->strayed = false;
}

/* The choice never depends on the chain's point, or the moves together would not be exact. */
static void choose_move(Walk *walk, Walker *walker, const Plan *plan, const Mixture *mixture) {
    double beyond_global = rng_uniform(&walker->rng) - plan->chances[MOVE_GLOBAL];
    walk->kind = beyond_global < 0 ? MOVE_GLOBAL : MOVE_TRAJECTORY;
    beyond_global -= plan->chances[MOVE_TRAJECTORY];
    if (beyond_global < 0)
        return;
    Line *line = &walk->classic.line;
    line->growth = GROW_STEPPING_OUT; /* doubling would now and then probe very far out */
    line->lookahead = plan->costly ? (int)fmin(plan->lanes, 4) - 1 : 0;
    line->coordinate = rng_below(&walker->rng, walker->dim);
    if (beyond_global < plan->chances[MOVE_AXIS]) {
        const Component *component = &mixture->components[mixture_pick(mixture, &walker->rng)];
        factor_column(&component->factor, line->coordinate, walk->direction);
        walk->kind = MOVE_AXIS;
        line->direction = walk->direction;
        line->width = AXIS_WIDTH;
    } else {
        walk->kind = MOVE_COORDINATE;
        line->direction = NULL;
        line->width = plan->widths[line->coordinate];
    }
}

static void start_measuring(Walk *walk, const Walker *walker) {
    memcpy(walk->before, walker->point, walker->dim * sizeof(double));
    walk->effort_before = walker->effort;
}

/* A jump counts for no more than two widths, or a single one in a long tail would decide all. */
static void finish_measuring(Walk *walk, const Walker *walker, const Plan *plan) {
    double *jumps = walk->tally.jumps + (size_t)walk->kind * walker->dim;
    for (int j = 0; j < walker->dim; j++) {
        double jump = (walker->point[j] - walk->before[j]) / plan->widths[j];
        jumps[j] += jump * jump < 4 ? jump * jump : 4;
    }
    walk->tally.moves[walk->kind]++;
    walk->tally.efforts[walk->kind] += walker->effort - walk->effort_before;
}

static void note_stray(Walk *walk, Walker *walker, const Mixture *mixture) {
    double gain = global_log_weight(&walk->global, walker, mixture) - walk->log_weight_before;
    if (walk->strayed || gain < STRAY_LOG_WEIGHT)
        return;
    walk->strayed = true;
    walk->stray_log_density = walker->log_density;
    memcpy(walk->stray, walker->point, walker->dim * sizeof(double));
}

static bool make_move(Walk *walk, Walker *walker, const Plan *plan, const Mixture *mixture) {
    if (walk->kind == MOVE_GLOBAL)
        return global_move(&walk->global, walker, mixture, &plan->global,
                           walk->measuring ? &walk->proposed : NULL);
    if (walk->kind == MOVE_TRAJECTORY)
        return trajectory_move(&walk->trajectory, walker, &plan->trajectory,
                               &mixture_heaviest(mixture)->factor, plan->widths, walk->measuring);
    return line_move(&walk->classic.line, walker);
}

static bool tuned_iteration(Walk *walk, Walker *walker, const Plan *plan, const Mixture *mixture) {
    RESUMABLE(walk) {
        if (plan->leap_chance > 0 && rng_uniform(&walker->rng) < plan->leap_chance) {
            walk->log_weight_before = global_log_weight(&walk->global, walker, mixture);
            AWAIT(walk, box_move(&walk->classic.box, walker, plan->leap_widths, plan->leap_tries));
            if (walk->measuring)
                note_stray(walk, walker, mixture);
        }
        for (walk->move = 0; walk->move < plan->moves; walk->move++) {
            choose_move(walk, walker, plan, mixture);
            if (walk->measuring)
                start_measuring(walk, walker);
            AWAIT(walk, make_move(walk, walker, plan, mixture));
            if (walk->measuring)
                finish_measuring(walk, walker, plan);
        }
    }
    return OVER(walk);
}

bool walk_iteration(Walk *walk, Walker *walker, const Plan *plan, const Mixture *mixture) {
    return plan->method == MCMC_METHOD_AUTO
               ? tuned_iteration(walk, walker, plan, mixture)
               : classic_iteration(&walk->classic, walker, plan->method, plan->widths);
}
