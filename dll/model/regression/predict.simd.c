#include "model/regression/predict.h"

#include <stddef.h>

#include "math/distribution_simd.h"

Spread SIMD_NAME(spread_of)(const double *values, int count) {
    enum { WAYS = 4 };
    const double origin = values[0];
    Vec sums[WAYS] = {0}, squares[WAYS] = {0};
    ptrdiff_t i = 0;
    for (; i + WAYS * LANES <= count; i += WAYS * LANES) {
#pragma GCC unroll 4
        for (ptrdiff_t k = 0; k < WAYS; k++) {
            Vec offset = vec_load(values + i + k * LANES) - origin;
            sums[k] += offset;
            squares[k] += offset * offset;
        }
    }
    Vec sum = sums[0] + sums[1] + sums[2] + sums[3];
    Vec square = squares[0] + squares[1] + squares[2] + squares[3];
    for (; i < count; i += LANES) {
        Vec offset = first_lanes(vec_load(values + i) - origin, (int)(count - i));
        sum += offset;
        square += offset * offset;
    }
    double mean = vec_sum(sum) / count, variance = vec_sum(square) / count - mean * mean;
    return (Spread){origin + mean, variance > 0 ? sqrt(variance) : 0};
}

/* Two fractions share each division. */
double SIMD_NAME(mean_inv_logit)(const double *values, int count) {
    enum { PIECE = 128 };
    Vec sum = {0};
    int i = 0;
    for (; i + PIECE <= count; i += PIECE) {
        double odds[PIECE]; /* against */
        for (ptrdiff_t k = 0; k < PIECE; k += LANES) {
            Vec x = vec_max(vec_of(-350), vec_min(vec_of(350), -vec_load(values + i + k)));
            vec_store(odds + k, vec_exp_quick(x));
        }
        for (ptrdiff_t k = 0; k < PIECE / 2; k += LANES) {
            Vec a = 1 + vec_load(odds + k), b = 1 + vec_load(odds + PIECE / 2 + k);
            sum += (a + b) / (a * b);
        }
    }
    for (; i < count; i += LANES)
        sum += first_lanes(vec_inv_logit(vec_load(values + i)), count - i);
    return vec_sum(sum) / count;
}

/* The tail of Student's t beyond `size`, through the normal score of Hill (1970). From 3 degrees of
 * freedom up it is within 0.4% of itself out to a tail of 0.001. */
SIMD_INLINE Vec student_tail_by_score(Vec size, Vec nu) {
    Vec a = nu - 0.5, b = 48 * a * a, y = a * vec_log1p(size * size / nu);
    Vec inner = (((-0.4 * y - 3.3) * y - 24) * y - 85.5) / (0.8 * y * y + 100 + b);
    return vec_normal_cdf(-((inner + y + 3) / b + 1) * vec_sqrt(y));
}

/* The same for few degrees of freedom, by the series of the incomplete beta function from
 * whichever end is nearer. */
SIMD_INLINE Vec student_tail_by_series(Vec size, Vec nu) {
    Mask far = size * size > nu;
    Vec x = vec_min(size * size, nu) / (nu + size * size), power = student_t_power(nu);
    Vec below = vec_select(far, 0.5 * nu + 1, vec_of(1.5)), top = vec_of(1), bottom = vec_of(1);
    for (int k = 20; k >= 0; k--) {
        bottom *= below + (double)k;
        top = bottom + (power + (double)k) * x * top;
    }
    Vec part = size * vec_exp(vec_student_t_lpdf(size, nu, vec_of(0), vec_of(1))) * top / bottom;
    return vec_select(far, part / nu, 0.5 - part);
}

SIMD_INLINE Vec vec_student_cdf(Vec t, Vec nu) {
    Vec size = vec_min(vec_abs(t), vec_of(1e100)), tail = student_tail_by_score(size, nu);
    if (mask_any(nu < 3))
        tail = vec_select(nu < 3, student_tail_by_series(size, nu), tail);
    return vec_select(t < 0, tail, 1 - tail);
}

double SIMD_NAME(mixture_below)(const Mixture *mixture, double side, double value) {
    Vec sum = {0};
    for (int k = 0; k < mixture->count; k += LANES) {
        Vec z = (value - side * vec_load(mixture->centre + k)) / vec_load(mixture->sigma + k);
        Vec below = mixture->nu ? vec_student_cdf(z, vec_load(mixture->nu + k)) : vec_normal_cdf(z);
        sum += first_lanes(below, mixture->count - k);
    }
    return vec_sum(sum) / mixture->count;
}

/* Bailey's (1994) polar method: two normal values give the angle, and the radius is stretched. */
SIMD_INLINE Vec student_from_normals(Vec first, Vec second, Vec nu) {
    Vec squares = first * first + second * second;
    return first * vec_sqrt(nu * vec_expm1(squares / nu) / squares);
}

void SIMD_NAME(tile_simulate)(Tile *tile, const Posterior *posterior, int rows, WideRng *rng) {
    const Regression *model = (const Regression *)posterior->target;
    enum mcmc_model_kind kind = model->target.kind;
    const int width = (tile->draws + LANES - 1) / LANES * LANES, group = 2 * MAX_LANES;
    const int cells = (rows * width + group - 1) / group * group;
    double sigma[BATCH], nu[BATCH], noise[2 * TILE_ROWS * BATCH];
    if (kind == MCMC_MODEL_LOGISTIC) {
        SIMD_NAME(fill_uniform)(rng, noise, cells);
    } else {
        tile_sigma(tile, posterior, sigma);
        SIMD_NAME(fill_normal)(rng, noise, cells);
    }
    if (kind == MCMC_MODEL_STUDENT) {
        tile_column(tile, posterior, model->columns + 1, nu);
        SIMD_NAME(fill_normal)(rng, noise + cells, cells);
    }
    const double *next = noise;
    for (double *row = tile->eta; rows > 0; rows--, row += BATCH) {
        for (int k = 0; k < width; k += LANES, next += LANES) {
            Vec eta = vec_load(row + k), z = vec_load(next);
            if (kind == MCMC_MODEL_STUDENT)
                z = student_from_normals(z, vec_load(next + cells), vec_load(nu + k));
            vec_store(row + k, kind == MCMC_MODEL_LOGISTIC
                                   ? vec_select(z < vec_inv_logit(eta), vec_of(1), vec_of(0))
                                   : eta + z * vec_load(sigma + k));
        }
    }
}
