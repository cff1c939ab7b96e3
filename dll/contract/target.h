/* Where models and samplers meet: a log density over `dim` coordinates in a box. A target is
 * read-only once prepared, and threads share it. Each kind begins its own struct with a Target. */
#ifndef CONTRACT_TARGET_H
#define CONTRACT_TARGET_H

#include "base/error.h"
#include "base/memory.h"
#include "contract/names.h"
#include "math/isa.h"
#include "math/rng.h"

typedef struct Target Target;
typedef struct Posterior Posterior;

/* Some observations under some draws. Only a series is asked for less than all the draws, from a
 * multiple of BATCH on; each draw's observations then come in order from 0. */
typedef struct {
    int first, count;
    int first_draw, end_draw;
    double *state;   /* `pointwise_state` numbers per draw, 0 at first, to carry a recursion */
    double *results; /* at [(observation - first) * all the draws + draw]; MAX_LANES to spare */
} Patch;

/* No single call should take over some tens of milliseconds, or a batch of `lanes` points if that
 * is longer. `scratch` is the calling chain's own block of `scratch_bytes`, zeroed at first.
 * Batches are laid out as isa.h says. All but log_density may be NULL. */
typedef struct {
    /* Called until it sets *done, before anything else is. It may set any field of the target
     * except `dim`, `names` and `parameters`. */
    bool (*prepare)(Target *target, bool *done, Error *error);

    /* Up to a constant, at `count` points strictly inside the box; -inf rejects a point. `results`
     * has room for BATCH. A point's result must not depend on the rest of its batch.
     * NULL if the caller evaluates the density. */
    void (*log_density)(const Target *target, void *scratch, const double *points, int count,
                        double *results);

    /* At one point, not laid out as a batch: the gradient of the log density plus the log of the
     * distance to each finite bound. It only steers moves, so it need not be exact. */
    void (*gradient)(const Target *target, void *scratch, const double *point, double *gradient);

    /* Fills a batch of the columns that users see. If NULL, they are the coordinates. */
    bool (*columns)(const Target *target, void *scratch, const double *points, int count, Rng *rng,
                    double *values, Error *error);

    /* The coordinates of one point, from its first `parameters` columns. Needed with `columns`. */
    bool (*coordinates)(const Target *target, const double *values, double *point, Error *error);

    /* Why the density is zero or NaN at one point (a batch of one), as a phrase. */
    void (*explain)(const Target *target, void *scratch, const double *points, Error *error);

    /* Fills a patch with log likelihoods, constants included. */
    void (*pointwise)(const Target *target, const Posterior *posterior, const Patch *patch);

    /* For a model whose observations are of a few kinds: the first of this one's kind. Their log
     * likelihoods differ by *shift under every draw. */
    int (*pattern)(const Target *target, int observation, double *shift);

    /* Frees what is outside the arena. */
    void (*destroy)(Target *target);
} TargetOps;

struct Target {
    const TargetOps *ops;
    Owners owners;
    Arena arena; /* holds the target itself, and whatever else its model puts there */
    enum mcmc_model_kind kind;
    Isa isa;
    bool as_stated; /* `prepare` must keep the coordinates that mcmc_model_log_density documents */
    int threads;    /* the most that its own work may use, as workers_share takes it */

    int dim;               /* may be 0, if `columns` draws everything directly */
    double *lower, *upper; /* infinite by default */
    double *start;         /* a point of good density inside the box; 0 by default */
    double *scale;         /* a rough posterior sd for each coordinate; 1 by default */
    /* Optional, dim by dim. With it, the model says that it has one mode, close to `start`, and
     * about this covariance; if that checks out, warm-up skips its search for modes. */
    double *covariance;

    Names names;    /* of the columns: parameters, then derived quantities */
    int parameters; /* how many columns are parameters; `dim` by default */

    size_t scratch_bytes;
    double cost; /* rough nanoseconds per point in a full batch; from sizes only, never the clock */
    int lanes;   /* so many points cost about as much as one; 1 by default; not from the Isa */

    int observations;      /* rows of data */
    uint64_t data_hash;    /* equal for equal data */
    uint64_t outcome_hash; /* equal for equal y, whatever the predictors */
    int pointwise_state;   /* above 0 marks a series, scored one step ahead */
};

/* Allocates a zeroed struct of `size` bytes that begins with a Target with its defaults. */
Target *target_create(const TargetOps *ops, size_t size, int dim, Isa isa, Error *error);
Target *target_retain(Target *target);
void target_release(Target *target);

/* A hash of numbers, for `data_hash`. */
uint64_t hash_doubles(uint64_t hash, const double *values, size_t count);

#endif
