/* Everything that differs between Windows and Linux. Linux builds serve sanitizers and profilers.
 */
#ifndef BASE_PLATFORM_H
#define BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both start zeroed and need no teardown. */
#ifdef _WIN32
typedef struct {
    void *state;
} Lock;
typedef struct {
    void *state;
} Signal;
#else
#include <pthread.h>
typedef pthread_mutex_t Lock;
typedef pthread_cond_t Signal;
#endif

void lock_take(Lock *lock);
void lock_drop(Lock *lock);
/* Drops the lock while it waits. False on time-out; it may also wake for no reason. */
bool signal_wait(Signal *signal, Lock *lock, int milliseconds);
void signal_all(Signal *signal);

/* Zeroed memory, aligned to 16 bytes. Only base/memory.c calls these. */
void *platform_alloc(size_t bytes, bool zeroed);
void platform_free(void *block);

/* Runs `*entry` on a detached thread below normal priority, which keeps this module loaded until it
 * returns. `entry` must outlive the thread. */
typedef void (*ThreadEntry)(void);
bool platform_start_thread(const ThreadEntry *entry);

uint64_t platform_thread_id(void);
int platform_cores(void);
int64_t platform_microseconds(void);
static inline int64_t platform_milliseconds(void) {
    return platform_microseconds() / 1000;
}
/* Lets any other thread that is waiting for this core have it. */
void platform_yield(void);

/* Sets round-to-nearest with all exceptions masked, and returns the flags to restore. */
uint32_t float_flags_enter(void);
void float_flags_restore(uint32_t flags);

#endif
