/* Linear, logistic and Student-t regression: docs/models.md states them. */
#ifndef MODEL_REGRESSION_REGRESSION_H
#define MODEL_REGRESSION_REGRESSION_H

#include "contract/job.h"
#include "model/spec.h"

extern const Family LINEAR_FAMILY, LOGISTIC_FAMILY, STUDENT_FAMILY;

/* The caller's rows to predict for: all of them, or a block from row `first` on. */
typedef struct {
    const double *x;
    int first, count, columns;
} NewRows;

/* The jobs of mcmc_classical_fit, mcmc_predict and mcmc_predictive_draws. */
Job *classical_job(const Spec *spec, double level, Error *error);
Job *prediction_job(Posterior *posterior, const NewRows *rows, double level, double threshold,
                    Error *error);
Job *predictive_draws_job(Posterior *posterior, const NewRows *rows, int count, Error *error);

#endif
