#include "stats/score.h"
#include "api/boundary.h"
#include "fit/fit.h"

int32_t MCMC_CALL mcmc_score(int64_t fit, int64_t *job) {
    CALL(call);
    Posterior *posterior = call_posterior(&call, fit);
    Job *made = posterior ? score_job(posterior, &call.error) : NULL;
    return call_end(&call, call_give_job(&call, made, job));
}

int32_t MCMC_CALL mcmc_score_matrix(const double *log_likelihood, int32_t draws,
                                    int32_t observations, int64_t *job) {
    CALL(call);
    bool valid = check_matrix(&call, log_likelihood, draws, observations, "the log likelihood") &&
                 check_range(&call, observations, 1, MCMC_MAX_ROWS, "the number of observations");
    Job *made = valid ? score_matrix_job(log_likelihood, draws, observations, &call.error) : NULL;
    return call_end(&call, call_give_job(&call, made, job));
}

int32_t MCMC_CALL mcmc_score_begin(int64_t fit, int32_t draws, int32_t observations, int64_t *job) {
    CALL(call);
    const Fit *taken = call_take(&call, fit, HANDLE_FIT);
    bool valid = taken && check_range(&call, draws, 0, MCMC_MAX_CELLS, "the number of draws") &&
                 check_range(&call, observations, 1, MCMC_MAX_ROWS, "the number of observations");
    Job *made =
        valid ? score_blocks_job(draws, observations, taken->settings.threads, &call.error) : NULL;
    return call_end(&call, call_give_job(&call, made, job));
}

int32_t MCMC_CALL mcmc_score_block(int64_t job, const double *log_likelihood, int32_t draws,
                                   int32_t observations) {
    CALL(call);
    Job *taken = call_take(&call, job, HANDLE_JOB);
    return call_end(
        &call, taken && check_matrix(&call, log_likelihood, draws, observations, "the block") &&
                   score_block(taken, log_likelihood, draws, observations, &call.error));
}

int32_t MCMC_CALL mcmc_score_totals(int64_t job, int64_t baseline, double *totals,
                                    int32_t capacity) {
    CALL(call);
    const Job *scores = call_finished_job(&call, job);
    const Job *other = scores && baseline ? call_finished_job(&call, baseline) : NULL;
    bool valid =
        scores && (other || !baseline) && check_room(&call, totals, capacity, SCORE_TOTALS);
    return call_end(&call, valid && score_totals(scores, other, totals, &call.error));
}
