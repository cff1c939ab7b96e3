/* Single numbers that describe the draws. */
#ifndef STATS_STATISTIC_H
#define STATS_STATISTIC_H

#include "stats/summary.h"

/* NaN if any of the column's draws is not finite. `summaries`, if not NULL, spare some work. */
bool column_statistic(const Posterior *posterior, const ColumnSummary *summaries, int column,
                      enum mcmc_statistic statistic, double argument, double *value, Error *error);

/* Over all pairs of draws; but within one posterior, draw by draw. */
bool column_exceeds(const Posterior *posterior, int column, const Posterior *other,
                    int other_column, double *probability, Error *error);

#endif
