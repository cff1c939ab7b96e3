/* Notices a funnel in more dimensions than a bend is fitted in. */
#ifndef SAMPLER_FLARE_H
#define SAMPLER_FLARE_H

#include "sampler/refit.h"

/* As bend_flare, for the coordinate along which the visited points spread out fastest, less what
 * chance could give. It is 0 if the workspace fails. */
double measure_flare(const Mixture *mixture, const Window *window, Arena *workspace);

#endif
