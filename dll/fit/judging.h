/* Summarises every column of a posterior, in bounded steps and on several threads. */
#ifndef FIT_JUDGING_H
#define FIT_JUDGING_H

#include "stats/summary.h"

enum { MAX_JUDGES = 8 };

typedef struct {
    const Posterior *posterior;
    ColumnSummary *summaries;
    Summarizer *summarizers[MAX_JUDGES];
    int judges;
    int done, step_end; /* columns */
    atomic_int next;
} Judging;

/* Starts from a zeroed or ended Judging; end it even if this fails. */
bool judging_begin(Judging *judging, const Posterior *posterior, int threads, Error *error);

/* True once every column is done. */
bool judging_step(Judging *judging);

/* Frees the summaries too, unless the caller took them and left NULL. */
void judging_end(Judging *judging);

#endif
