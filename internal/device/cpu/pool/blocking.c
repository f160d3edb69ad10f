// How a stream waits for a ticket of another, and how that one's end reaches those who wait.
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal.h"

bool stream_blocked(struct heddle_stream *stream) {
    struct heddle_stream *blocker = LOAD(stream->blocker);
    return blocker && LOAD(blocker->progress.ended) < LOAD(stream->blocked_until);
}

static void request_notification(struct heddle_stream *stream, uint64_t ticket) {
    uint64_t asked = LOAD(stream->notify_at);
    while (ticket < asked && !CAS(stream->notify_at, asked, ticket)) continue;
}

void stream_unblock(struct heddle_stream *stream) {
    struct heddle_stream *blocker = stream->blocker;
    if (!blocker) return;
    pthread_mutex_lock(&blocker->dependents_lock);
    LIST_REMOVE(stream, among_dependents);
    pthread_mutex_unlock(&blocker->dependents_lock);
    PUBLISH(stream->blocker, NULL);
}

bool stream_block_on(struct heddle_stream *stream, struct heddle_stream *other, uint64_t ticket) {
    if (LOAD(other->progress.ended) >= ticket) return false;
    stream_unblock(stream);
    PUBLISH(stream->blocked_until, ticket);
    STORE(stream->blocker, other);
    pthread_mutex_lock(&other->dependents_lock);
    LIST_INSERT_HEAD(&other->dependents, stream, among_dependents);
    pthread_mutex_unlock(&other->dependents_lock);
    request_notification(other, ticket);
    return true;
}

void stream_sleep_until(struct heddle_stream *stream, uint64_t ticket) {
    ADD(stream->sleepers, 1);
    for (;;) {
        uint32_t notifications = LOAD(stream->notifications);
        request_notification(stream, ticket);
        if (LOAD(stream->progress.ended) >= ticket) break;
        syscall(SYS_futex, &stream->notifications, FUTEX_WAIT_PRIVATE, notifications, NULL);
    }
    ADD(stream->sleepers, -1);
}

void stream_notify_waiters(struct heddle_stream *stream) {
    STORE(stream->notify_at, UINT64_MAX);
    ADD(stream->notifications, 1);
    if (LOAD(stream->sleepers) > 0) syscall(SYS_futex, &stream->notifications, FUTEX_WAKE_PRIVATE, INT_MAX);
    pthread_mutex_lock(&stream->dependents_lock);
    struct heddle_stream *other;
    LIST_FOREACH(other, &stream->dependents, among_dependents) {
        if (stream_blocked(other)) request_notification(stream, LOAD(other->blocked_until));
        if (!stream_blocked(other)) ready_offer(other, 1);
    }
    pthread_mutex_unlock(&stream->dependents_lock);
}
