#include "sampler/refit.h"

#include <math.h>
#include <string.h>

#include "base/workers.h"
#include "math/linalg.h"

enum { PASS_LIMIT = 6 };

typedef struct {
    int batches;             /* of samples, over all chains */
    const double **points;   /* one per batch */
    double *weights, *drawn; /* per sample: under the target, and as it was drawn */
    double *log_mixture;
    double *own_weights, *own_drawn, *y2; /* for the component in hand */
    double *y, *straight;                 /* a batch for each half, and room for every sample */
    Moments halves[2];
    double dampings[2];
    const Component *component; /* in hand */
    Isa isa;
    int threads;
    Sorter sorter;
    Bend trial, spare;
    Slack slack;
    bool controlled; /* the samples are independent draws, with known moments */
} Refit;

static int count_batches(const Samples *const *sets, int chains) {
    int batches = 0;
    for (int chain = 0; chain < chains; chain++)
        batches += (sets[chain]->count + BATCH - 1) / BATCH;
    return batches;
}

static void refit_init(Refit *refit, const Window *window, int dim, bool dense, bool bent,
                       Arena *arena) {
    int capacity = BATCH * (int)fmax(count_batches(window->visited, window->chains),
                                     count_batches(window->proposed, window->chains));
    refit->points = arena_alloc(arena, capacity / BATCH, sizeof *refit->points);
    double **per_sample[] = {&refit->weights,     &refit->drawn,     &refit->log_mixture,
                             &refit->own_weights, &refit->own_drawn, &refit->y2};
    for (size_t i = 0; i < sizeof per_sample / sizeof *per_sample; i++)
        *per_sample[i] = arena_doubles(arena, capacity);
    refit->y = arena_doubles(arena, (size_t)2 * dim * BATCH);
    int bendable = bent ? capacity : 0;
    refit->straight =
        arena_scratch(arena, (size_t)dim * (bent ? bend_room(capacity) : 0), sizeof(double));
    refit->sorter = sorter_create(arena, bendable);
    bend_init(&refit->trial, dim, arena);
    bend_init(&refit->spare, dim, arena);
    for (int half = 0; half < 2; half++) {
        refit->halves[half].first = arena_doubles(arena, dim);
        factor_init(&refit->halves[half].second, dim, dense, arena);
    }
}

/* Scales to sum to 1, and returns the sum that there was. */
static double normalise(double *weights, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i];
    for (int i = 0; sum > 0 && i < count; i++)
        weights[i] /= sum;
    return sum;
}

/* Lists the samples, with no weight on unused lanes. Returns their effective share of those drawn.
 */
static double gather(Refit *refit, Isa isa, const Samples *const *sets, int chains) {
    double highest = -INFINITY;
    int count = 0;
    refit->batches = 0;
    for (int chain = 0; chain < chains; chain++)
        for (int first = 0; first < sets[chain]->count; first += BATCH) {
            refit->points[refit->batches++] = samples_batch(sets[chain], first);
            for (int i = first; i < first + BATCH; i++, count++) {
                bool used = i < sets[chain]->count;
                refit->drawn[count] = used;
                refit->weights[count] = used ? sets[chain]->log_weights[i] : -INFINITY;
                highest = refit->weights[count] > highest ? refit->weights[count] : highest;
            }
        }
    if (!isfinite(highest))
        return 0;
    SIMD_PICK(isa, exponentiate)(refit->weights, count, highest);
    normalise(refit->weights, count);
    return 1 / (normalise(refit->drawn, count) * dot(refit->weights, refit->weights, count));
}

static void locate_samples(Refit *refit, const Mixture *mixture) {
    for (int b = 0; mixture->count > 1 && b < refit->batches; b++)
        straight_log_density(mixture, refit->points[b], BATCH, refit->y,
                             refit->log_mixture + (size_t)b * BATCH);
}

/* Splits off a component's part of each weight, and returns its part of the target's mass. */
static double claim(Refit *refit, const Mixture *mixture, const Component *component) {
    for (int b = 0; b < refit->batches; b++) {
        Radii radii;
        double *responsibility = radii.log_density;
        int first = b * BATCH;
        memset(responsibility, 0, sizeof radii.log_density);
        if (mixture->count > 1) {
            SIMD_PICK(mixture->isa, component_locate)
            (component, refit->points[b], BATCH, refit->y, &radii);
            for (int k = 0; k < BATCH; k++)
                responsibility[k] = fmin(responsibility[k] - refit->log_mixture[first + k], 0);
        }
        SIMD_PICK(mixture->isa, exponentiate)(responsibility, BATCH, 0);
        for (int k = 0; k < BATCH; k++) {
            refit->own_weights[first + k] = refit->weights[first + k] * responsibility[k];
            refit->own_drawn[first + k] = refit->drawn[first + k] * responsibility[k];
        }
    }
    normalise(refit->own_drawn, refit->batches * BATCH);
    return normalise(refit->own_weights, refit->batches * BATCH);
}

static int half_start(const Refit *refit, int half) {
    return (half * refit->batches + 1) / 2;
}

/* Returns the batch in normal coordinates. */
static const double *locate_batch(const Refit *refit, int half, int batch, Radii *radii) {
    double *y = refit->y + (size_t)half * refit->component->factor.dim * BATCH;
    SIMD_PICK(refit->isa, component_locate)
    (refit->component, refit->points[batch], BATCH, y, radii);
    return y;
}

static void sum_moments(void *context, int half) {
    Refit *refit = context;
    Moments *moments = &refit->halves[half];
    memset(moments->first, 0, moments->second.dim * sizeof(double));
    memset(moments->second.cells, 0, factor_cells(&moments->second) * sizeof(double));
    double damping = 0;
    for (int b = half_start(refit, half); b < half_start(refit, half + 1); b++) {
        Radii radii;
        double excess[BATCH];
        const double *weights = refit->own_weights + (size_t)b * BATCH;
        const double *y = locate_batch(refit, half, b, &radii);
        for (int k = 0; k < BATCH; k++)
            excess[k] = weights[k] - (refit->controlled ? refit->own_drawn[b * BATCH + k] : 0);
        damping += SIMD_PICK(refit->isa, add_moments)(moments, y, &radii, weights, excess);
    }
    refit->dampings[half] = damping;
}

static void measure_radii(void *context, int half) {
    Refit *refit = context;
    for (int b = half_start(refit, half); b < half_start(refit, half + 1); b++) {
        Radii radii;
        locate_batch(refit, half, b, &radii);
        memcpy(refit->y2 + (size_t)b * BATCH, radii.y2, sizeof radii.y2);
    }
}

static void on_halves(Task task, Refit *refit, const Component *component) {
    double work = refit->batches * BATCH * (20 + 0.05 * (double)factor_cells(&component->factor));
    refit->component = component;
    workers_share(task, refit, 2, workers_worth(work, refit->threads));
}

/* Leaves the estimate in halves[0], and the halves' difference, as large as its error, in [1]. */
static void estimate_moments(Refit *refit, const Component *component) {
    Moments *sum = &refit->halves[0], *error = &refit->halves[1];
    int dim = sum->second.dim;
    size_t cells = factor_cells(&sum->second);
    on_halves(sum_moments, refit, component);
    double damping = refit->dampings[0] + refit->dampings[1];
    for (int j = 0; j < dim; j++) {
        double a = sum->first[j] / damping, b = error->first[j] / damping;
        sum->first[j] = a + b, error->first[j] = a - b;
    }
    for (size_t i = 0; i < cells; i++) {
        double a = sum->second.cells[i], b = error->second.cells[i];
        sum->second.cells[i] = a + b, error->second.cells[i] = a - b;
    }
}

/* Moves a matrix's mean diagonal out of it, since fit_tails sets the overall scale. */
static double remove_trace(Factor *matrix) {
    double mean = 0;
    for (int j = 0; j < matrix->dim; j++)
        mean += *factor_diagonal(matrix, j) / matrix->dim;
    for (int j = 0; j < matrix->dim; j++)
        *factor_diagonal(matrix, j) -= mean;
    return mean;
}

static double diagonal_squares(const Factor *matrix) {
    double sum = 0;
    for (int j = 0; j < matrix->dim; j++)
        sum += *factor_diagonal(matrix, j) * *factor_diagonal(matrix, j);
    return sum;
}

static double all_squares(const Factor *matrix) {
    return dot(matrix->cells, matrix->cells, (int)factor_cells(matrix));
}

/* James and Stein's factor for a group of estimates, from sums of squares in nats. A chain that is
 * still spreading out makes its halves disagree, so a few large changes go halfway regardless. */
static double shrinkage(double signal, double noise, double count, Change *change) {
    double kept = signal > noise ? 1 - noise / signal : 0;
    if (count <= 128 && signal > 0.1 * count)
        kept = fmax(kept, 0.5);
    change->gain += kept * kept * signal;
    change->noise += noise;
    return kept;
}

static void move_centre(Refit *refit, Isa isa, Component *component, double kept) {
    int dim = component->factor.dim;
    factor_apply(&component->factor, isa, refit->halves[0].first, refit->y);
    for (int j = 0; j < dim; j++)
        component->centre[j] += kept * refit->y[j];
}

/* Turns deviations from the identity into the factor of the shrunk matrix. */
static bool factor_shape(Factor *shape, double size, double diagonal_kept, double cross_kept) {
    for (int i = 0; i < shape->dim; i++) {
        double *diagonal = factor_diagonal(shape, i);
        *diagonal = fmax(1 + diagonal_kept * *diagonal / size, 1e-4);
        for (int j = 0; shape->dense && j < i; j++)
            diagonal[j - i] *= cross_kept / size;
    }
    return factor_from_covariance(shape);
}

static Change fit_shape(Refit *refit, Isa isa, Component *component) {
    Moments *sum = &refit->halves[0], *error = &refit->halves[1];
    Factor *shape = &sum->second;
    int dim = shape->dim;
    Change change = {0};
    estimate_moments(refit, component);
    double shift2 = dot(sum->first, sum->first, dim);
    if (!isfinite(shift2 + all_squares(shape)))
        return change;
    double kept = shrinkage(shift2 / 2, dot(error->first, error->first, dim) / 2, dim, &change);
    move_centre(refit, isa, component, kept);
    if (kept * shift2 > 1 + dim / 4.0)
        return change; /* moments about so wrong a centre say little of the shape */
    for (int i = 0; i < dim; i++)
        for (int j = shape->dense ? 0 : i; j <= i; j++)
            factor_diagonal(shape, i)[j - i] -= kept * (2 - kept) * sum->first[i] * sum->first[j];

    double size = fmax(1 + remove_trace(shape), 1e-100), nats = 1 / (4 * size * size);
    remove_trace(&error->second);
    double diagonal = diagonal_squares(shape), diagonal_error = diagonal_squares(&error->second);
    double diagonal_kept = shrinkage(diagonal * nats, diagonal_error * nats, dim, &change);
    double cross_kept = shrinkage(2 * nats * (all_squares(shape) - diagonal),
                                  2 * nats * (all_squares(&error->second) - diagonal_error),
                                  dim * (dim - 1) / 2.0, &change);
    /* Shrinking the two unequally can spoil positive definiteness; then the cross terms give way.
     */
    factor_copy(&error->second, shape);
    for (int tries = 0; tries < 8; tries++) {
        if (factor_shape(shape, size, diagonal_kept, cross_kept * 0.999 * pow(0.7, tries))) {
            factor_multiply(&component->factor, isa, shape);
            break;
        }
        factor_copy(shape, &error->second);
    }
    return change;
}

static Change fit_component(Refit *refit, Isa isa, Component *component) {
    Change change = fit_shape(refit, isa, component);
    factor_invert(&component->factor, isa, &component->inverse);
    on_halves(measure_radii, refit, component);
    change.gain += fit_tails(component, isa, refit->slack, refit->y2, refit->own_weights,
                             refit->batches * BATCH);
    return change;
}

/* One step of expectation-maximisation. Every component keeps some share, so that chains still try
 * a minor mode. */
static Change fit_pass(Refit *refit, Mixture *mixture) {
    int count = refit->batches * BATCH;
    locate_samples(refit, mixture);
    Change total = {0};
    for (Component *c = mixture->components; c < mixture->components + mixture->count; c++) {
        double mass = claim(refit, mixture, c);
        total.gain += (mass - c->share) * (mass - c->share) / (2 * (mass + c->share));
        c->share = mass + 0.05 / mixture->count;
        if (mass * count < 8 || dot(refit->own_weights, refit->own_weights, count) > 1.0 / 12)
            continue;
        Change change = fit_component(refit, mixture->isa, c);
        total.gain += mass * change.gain;
        total.noise += mass * change.noise;
    }
    mixture_update(mixture);
    return total;
}

static void straighten_samples(Refit *refit, const Mixture *mixture) {
    double log_jacobians[BATCH];
    for (int b = 0; mixture->bend.driver >= 0 && b < refit->batches; b++)
        refit->points[b] =
            mixture_straighten(mixture, refit->points[b], BATCH,
                               refit->straight + (size_t)b * mixture->dim * BATCH, log_jacobians);
}

/* True if the bend changed, which makes the window's independent draws no longer the mixture's. */
static bool rebend(Refit *refit, Mixture *mixture, const Window *window) {

    Cloud cloud = {0, refit->points, refit->straight, refit->y2, refit->sorter};
    for (int chain = 0; chain < window->chains; chain++)
        for (int first = 0; first + BATCH <= window->visited[chain]->count; first += BATCH)
            cloud.points[cloud.batches++] = samples_batch(window->visited[chain], first);
    bend_fit(&refit->trial, &refit->spare, mixture->isa, window->threads, &cloud);
    /* One outlier can spoil a fit, so a bend that works does not give way to a much weaker one. */
    bool works = mixture->bend.driver >= 0 && window->hit_rate > 0.4;
    if (refit->trial.driver < 0 || (works && refit->trial.gain < mixture->bend.gain / 3))
        return false;
    bend_copy(&mixture->bend, &refit->trial);
    return true;
}

/* Climbs that stop at different places on one ridge give components that share their samples. */
static bool is_one_hill(Refit *refit, const Mixture *mixture) {
    int count = refit->batches * BATCH;
    locate_samples(refit, mixture);
    for (const Component *c = mixture->components; c < mixture->components + mixture->count; c++) {
        double mass = claim(refit, mixture, c), alone = 0;
        for (int i = 0; i < count; i++)
            if (refit->weights[i] > 0)
                alone += refit->own_weights[i] * refit->own_weights[i] * mass / refit->weights[i];
        if (alone > 0.98)
            return false;
    }
    return true;
}

static bool merge_components(Refit *refit, Mixture *mixture, const Window *window) {
    if (gather(refit, mixture->isa, window->visited, window->chains) == 0 ||
        !is_one_hill(refit, mixture))
        return false;
    while (mixture->count > 1)
        mixture_remove(mixture, mixture_heaviest(mixture) == mixture->components);
    return true;
}

/* Tails a little too heavy cost a few calls, while tails too light trap the chain: so the more
 * draws miss, the more slack. Those that fall outside the support call for width, but not for
 * tails. */
static Slack choose_slack(const Window *window, int dim) {
    double drawn = 1, outside = 0;
    for (int chain = 0; chain < window->chains; chain++)
        for (int i = 0; i < window->proposed[chain]->count; i++) {
            outside += window->proposed[chain]->log_weights[i] == -INFINITY;
            drawn++;
        }
    double misfit = fmin(fmax(0.9 - window->hit_rate - outside / drawn, 0), 0.4);
    return (Slack){.tail = misfit * fmin(20.0 / (dim + 4), 0.7 * dim),
                   .log_variance =
                       (17 * misfit * misfit + fmin(30 * outside / drawn, 4)) / (dim + 6)};
}

static Change fit_window(Refit *refit, Mixture *mixture, const Window *window, bool reshape) {
    Change total = {0};
    bool reshaped = reshape && mixture->count > 1 && merge_components(refit, mixture, window);
    if (reshape && mixture->count == 1)
        reshaped |= rebend(refit, mixture, window);
    refit->controlled = !reshaped && !window->outdated && window->hit_rate > 0.3 &&
                        gather(refit, mixture->isa, window->proposed, window->chains) > 0.2;
    if (!refit->controlled && gather(refit, mixture->isa, window->visited, window->chains) == 0)
        return total;
    refit->slack = choose_slack(window, mixture->dim);
    straighten_samples(refit, mixture);
    if (refit->controlled)
        return fit_pass(refit, mixture);
    for (int pass = 0; pass < PASS_LIMIT; pass++) {
        Change change = fit_pass(refit, mixture);
        total = (Change){total.gain + change.gain, change.noise, reshaped};
        if (change.gain < (mixture->count > 1 ? 0.02 : 0.3))
            break;
    }
    return total;
}

Change refit_mixture(Mixture *mixture, const Window *window, bool reshape, Arena *workspace) {
    Refit refit = {.isa = mixture->isa, .threads = window->threads};
    refit_init(&refit, window, mixture->dim, mixture->components->factor.dense,
               reshape || mixture->bend.driver >= 0, workspace);
    return workspace->failed ? (Change){0} : fit_window(&refit, mixture, window, reshape);
}
