#include "sampler/bend.h"

#include <math.h>

void bend_init(Bend *bend, int dim, Arena *arena) {
    bend->driver = -1;
    factor_init(&bend->factor, dim <= BEND_LIMIT ? dim : 0, true, arena);
    factor_init(&bend->inverse, bend->factor.dim, true, arena);
}

void bend_copy(Bend *to, const Bend *from) {
    Factor factor = to->factor, inverse = to->inverse;
    *to = *from;
    to->factor = factor;
    to->inverse = inverse;
    factor_copy(&to->factor, &from->factor);
    factor_copy(&to->inverse, &from->inverse);
}

double bend_flare(const Bend *bend) {
    double sum = 0;
    for (int j = 0; bend->driver >= 0 && j < bend->factor.dim; j++)
        sum += bend->curves[j].flare;
    return fabs(sum);
}
