/* Products of a matrix with one vector. The lanes hold columns. */
#ifndef MATH_MATRIX_H
#define MATH_MATRIX_H

#include "math/isa.h"

typedef struct {
    const double *cells; /* row by row */
    int rows, columns;
    int stride; /* from one row to the next */
} Matrix;

/* product = matrix * vector */
SIMD_DECLARE(void, matrix_apply, (const Matrix *matrix, const double *vector, double *product));

/* sums += the rows, each times its weight */
SIMD_DECLARE(void, matrix_add_rows, (const Matrix *matrix, const double *weights, double *sums));

#endif
