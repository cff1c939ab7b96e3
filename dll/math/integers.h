#ifndef MATH_INTEGERS_H
#define MATH_INTEGERS_H

static inline int least_of(int a, int b) {
    return a < b ? a : b;
}

#endif
