/* Fits the mixture to a window's samples. Where independent draws hit often, it weights them by
 * importance and uses their known moments as a control variate, which needs very few of them.
 * Otherwise it uses the points that the chains visited. Either way each change is shrunk by how
 * much the two halves of the samples disagree about it. */
#ifndef SAMPLER_REFIT_H
#define SAMPLER_REFIT_H

#include "sampler/mixture.h"
#include "sampler/samples.h"
#include "sampler/tails.h"

/* Weighted sums over half of the samples, in a component's normal coordinates. */
typedef struct {
    double *first;
    Factor second; /* lower triangle of z z' less the identity */
} Moments;

/* Both are in nats of Kullback-Leibler divergence. */
typedef struct {
    double gain;   /* how far the mixture moved */
    double noise;  /* how far chance alone could move it */
    bool reshaped; /* if so, much of the gain is only a change of variables */
} Change;

typedef struct {
    int chains, threads;
    const Samples *visited[MCMC_MAX_CHAINS], *proposed[MCMC_MAX_CHAINS];
    double hit_rate;
    bool outdated; /* the mixture has changed since it made the proposals */
} Window;

/* With `reshape`, it first merges components that are one hill, and fits that hill a new bend.
 * It changes nothing if the workspace fails. */
Change refit_mixture(Mixture *mixture, const Window *window, bool reshape, Arena *workspace);

/* Adds one batch to the moments: `excess` is each sample's weight less its control variate's.
 * Returns the sum of weights * z2 / y2. */
SIMD_DECLARE(double, add_moments,
             (Moments * moments, const double *y, const Radii *radii, const double *weights,
              const double *excess));

/* values = exp(values - shift) */
SIMD_DECLARE(void, exponentiate, (double *values, int count, double shift));

#endif
