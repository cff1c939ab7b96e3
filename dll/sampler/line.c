#include "sampler/line.h"

#include <math.h>

#include "math/integers.h"

enum { LEFT, RIGHT, STEP_LIMIT = 200, DOUBLING_LIMIT = 24 };

static void place(const Line *line, Walker *walker, int lane, double offset) {
    double *probe = walker->probe + lane;
    batch_put(walker->probe, lane, walker->point, walker->dim);
    if (line->direction)
        for (int j = 0; j < walker->dim; j++)
            probe[(size_t)j * BATCH] += offset * line->direction[j];
    else
        probe[(size_t)line->coordinate * BATCH] += offset;
}

/* A point asked for ahead counts as effort only once it is needed. */
static void ask_ahead(Walker *walker, int count) {
    walker_ask(walker, count);
    walker->effort -= count;
}

static bool is_in_slice(const Line *line, Walker *walker, int lane) {
    walker->effort++;
    return walker->values[lane] >= line->level;
}

static bool reaches_slice(const Line *line, const Interval *interval) {
    return interval->value[LEFT] >= line->level || interval->value[RIGHT] >= line->level;
}

/* Asks for as many ends as reaches_slice needs. */
static bool learn_ends(const Line *line, Interval *interval, Walker *walker) {
    RESUMABLE(interval) {
        while (!reaches_slice(line, interval) &&
               (isnan(interval->value[LEFT]) || isnan(interval->value[RIGHT]))) {
            place(line, walker, 0, interval->end[isnan(interval->value[LEFT]) ? LEFT : RIGHT]);
            walker_ask(walker, 1);
            YIELD(interval);
            interval->value[isnan(interval->value[LEFT]) ? LEFT : RIGHT] = walker->values[0];
        }
    }
    return OVER(interval);
}

static void move_end(Interval *interval, int side, double end) {
    interval->end[side] = end;
    interval->value[side] = NAN;
}

static double length(const Interval *interval) {
    return interval->end[RIGHT] - interval->end[LEFT];
}

static double outwards(const Line *line, int side) {
    return side == LEFT ? -line->width : line->width;
}

static void ask_for_ends(Line *line, Walker *walker) {
    int lanes = 1 + line->lookahead, count = 0;
    line->asked[LEFT] =
        least_of(line->steps[LEFT], line->steps[RIGHT] > 0 ? (lanes + 1) / 2 : lanes);
    line->asked[RIGHT] = least_of(line->steps[RIGHT], lanes - line->asked[LEFT]);
    line->stage = line->asked[LEFT] > 0 ? MCMC_SLICE_LEFT : MCMC_SLICE_RIGHT;
    for (int side = LEFT; side <= RIGHT; side++)
        for (int k = 0; k < line->asked[side]; k++)
            place(line, walker, count++, line->bracket.end[side] + k * outwards(line, side));
    ask_ahead(walker, count);
}

static void read_ends(Line *line, Walker *walker) {
    for (int side = LEFT; side <= RIGHT; side++)
        for (int k = 0; k < line->asked[side] && line->steps[side] > 0; k++) {
            bool inside = is_in_slice(line, walker, side == LEFT ? k : line->asked[LEFT] + k);
            line->steps[side] = inside ? line->steps[side] - 1 : 0;
            if (inside)
                line->bracket.end[side] += outwards(line, side);
        }
}

/* Figure 3. The limit on steps is split at random between the sides, which keeps it exact. */
static bool step_out(Line *line, Walker *walker) {
    Interval *bracket = &line->bracket;
    RESUMABLE(bracket) {
        line->steps[LEFT] = rng_below(&walker->rng, STEP_LIMIT);
        line->steps[RIGHT] = STEP_LIMIT - 1 - line->steps[LEFT];
        while (line->steps[LEFT] > 0 || line->steps[RIGHT] > 0) {
            ask_for_ends(line, walker);
            YIELD(bracket);
            read_ends(line, walker);
        }
    }
    return OVER(bracket);
}

/* Figure 4. */
static bool double_out(Line *line, Walker *walker) {
    Interval *bracket = &line->bracket, *doubled = &line->doubled;
    RESUMABLE(bracket) {
        *doubled = *bracket;
        for (line->tries = 0; line->tries < DOUBLING_LIMIT; line->tries++) {
            AWAIT(bracket, learn_ends(line, doubled, walker));
            if (!reaches_slice(line, doubled))
                break;
            if (rng_uniform(&walker->rng) < 0.5)
                move_end(doubled, LEFT, doubled->end[LEFT] - length(doubled));
            else
                move_end(doubled, RIGHT, doubled->end[RIGHT] + length(doubled));
        }
        *bracket = *doubled;
    }
    return OVER(bracket);
}

/* Figure 6: could doubling from the candidate have given the same interval? */
static bool retrace(Line *line, Walker *walker) {
    Interval *bracket = &line->bracket, *retraced = &line->retraced;
    RESUMABLE(bracket) {
        *retraced = line->doubled;
        line->parted = false;
        while (line->acceptable && length(retraced) > 1.1 * line->width) {
            double middle = (retraced->end[LEFT] + retraced->end[RIGHT]) / 2;
            line->parted |= (0 < middle) != (line->offset < middle);
            move_end(retraced, line->offset < middle ? RIGHT : LEFT, middle);
            if (!line->parted)
                continue;
            AWAIT(bracket, learn_ends(line, retraced, walker));
            line->acceptable = reaches_slice(line, retraced);
        }
    }
    return OVER(bracket);
}

static void shrink(Interval *bracket, double offset) {
    bracket->end[offset < 0 ? LEFT : RIGHT] = offset;
}

/* Each candidate is the one that would follow if those before it missed. */
static void ask_for_candidates(Line *line, Walker *walker) {
    Interval bracket = line->bracket;
    for (int k = 0; k <= line->lookahead; k++) {
        line->offsets[k] = bracket.end[LEFT] + rng_uniform(&walker->rng) * length(&bracket);
        place(line, walker, k, line->offsets[k]);
        shrink(&bracket, line->offsets[k]);
    }
    ask_ahead(walker, 1 + line->lookahead);
}

static void read_candidate(Line *line, Walker *walker, int lane) {
    line->offset = line->offsets[lane];
    line->value = walker->values[lane];
    line->acceptable = is_in_slice(line, walker, lane);
}

static void accept(const Line *line, Walker *walker) {
    place(line, walker, 0, line->offset);
    walker_accept(walker, walker->probe, 0, line->value);
}

bool line_move(Line *line, Walker *walker) {
    Interval *bracket = &line->bracket;
    RESUMABLE(line) {
        line->level = walker->log_density - walker_exponential(walker);
        move_end(bracket, LEFT, -line->width * rng_uniform(&walker->rng));
        move_end(bracket, RIGHT, bracket->end[LEFT] + line->width);
        if (line->growth == GROW_STEPPING_OUT)
            AWAIT(line, step_out(line, walker));
        if (line->growth == GROW_DOUBLING)
            AWAIT(line, double_out(line, walker));

        /* Figure 5. */
        line->stage = MCMC_SLICE_SHRINK;
        for (line->tries = 0; line->tries < SHRINK_LIMIT; line->tries++) {
            if (line->tries % (1 + line->lookahead) == 0) {
                ask_for_candidates(line, walker);
                YIELD(line);
            }
            read_candidate(line, walker, line->tries % (1 + line->lookahead));
            if (line->acceptable && line->growth == GROW_DOUBLING)
                AWAIT(line, retrace(line, walker));
            if (line->acceptable) {
                accept(line, walker);
                return OVER(line);
            }
            shrink(bracket, line->offset);
        }
        walker->futile++;
    }
    return OVER(line);
}
