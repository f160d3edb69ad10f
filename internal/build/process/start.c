// Starts the compiler so that the host cannot tell: it gets no SIGCHLD, its wait() does not see
// the compiler, and its fork handlers do not run. Go's os/exec can promise none of that.
#define _GNU_SOURCE
#include "start.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_FREE_DESCRIPTOR = 10, MAX_SETTINGS = 64, STACK_BYTES = 64 << 10 };

// The open sockets; 0 marks a free slot.
static atomic_int sockets[HEDDLE_MAX_COMPILERS];

// A child that kept the sockets would keep the compilers alive after their application.
static void close_sockets(void) {
    for (int i = 0; i < HEDDLE_MAX_COMPILERS; i++) {
        int fd = atomic_exchange(&sockets[i], 0);
        if (fd) close(fd);
    }
}

static void watch_forks(void) { pthread_atfork(NULL, NULL, close_sockets); }

static void replace_socket(int from, int to) {
    for (int i = 0; i < HEDDLE_MAX_COMPILERS; i++) {
        int expected = from;
        if (atomic_compare_exchange_strong(&sockets[i], &expected, to)) return;
    }
}

void heddle_hang_up(int socket) {
    replace_socket(socket, 0);
    shutdown(socket, SHUT_RDWR);
    close(socket);
}

struct launch {
    const char *path;
    int served_on;
    // Only Heddle's settings: the host's LD_PRELOAD or GOGC is not meant for the compiler.
    char *environment[MAX_SETTINGS + 1];
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
};

// Has exec close the descriptors above one. It takes no lock, since it shares the host's memory.
static void close_on_exec_above(int last) {
    int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        syscall(SYS_close_range, last + 1, ~0u, CLOSE_RANGE_CLOEXEC); // from Linux 5.11
        return;
    }
    _Alignas(struct dirent64) char entries[4096];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            int fd = 0;
            for (const char *digit = entry->d_name; *digit >= '0'; digit++) fd = 10 * fd + *digit - '0';
            if (fd > last) fcntl(fd, F_SETFD, FD_CLOEXEC);
            at += entry->d_reclen;
        }
    }
    close(folder);
}

// Runs in a process that ends at once, which leaves the compiler an orphan. It has descriptors and a
// working directory of its own, and so can do what posix_spawn of glibc 2.28 cannot.
static int intermediary(void *argument) {
    struct launch *l = argument;
    if (chdir("/") != 0) _exit(errno);
    close_on_exec_above(l->served_on);
    char *arguments[] = {(char *)l->path, NULL};
    pid_t pid;
    // Returning would end the thread, for which qemu-user takes a lock that the fork may have left held.
    _exit(posix_spawn(&pid, l->path, &l->actions, &l->attributes, arguments, l->environment));
}

static int run_intermediary(struct launch *l) {
    char *stack = malloc(STACK_BYTES);
    if (!stack) return ENOMEM;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    // With no exit signal in the flags, only a wait with __WALL can see this child.
    pid_t pid = clone(intermediary, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, l);
    // qemu-user knows no other signal than this, which the host then sees.
    if (pid < 0 && errno == EINVAL) pid = clone(intermediary, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, l);
    int error = errno, status = 0;
    if (pid > 0) {
        waitpid(pid, &status, __WALL);
        error = WEXITSTATUS(status);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(stack);
    return error;
}

static int start(const char *path, int socket, int served_on, int output) {
    struct launch l = {.path = path, .served_on = served_on};
    int count = 0;
    for (char **entry = environ; entry && *entry && count < MAX_SETTINGS; entry++)
        if (strncmp(*entry, "HEDDLE_", strlen("HEDDLE_")) == 0) l.environment[count++] = *entry;

    posix_spawn_file_actions_init(&l.actions);
    posix_spawn_file_actions_adddup2(&l.actions, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&l.actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&l.actions, socket, served_on);
    posix_spawn_file_actions_addopen(&l.actions, STDIN_FILENO, "/", O_RDONLY, 0);

    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&l.attributes);
    posix_spawnattr_setsigdefault(&l.attributes, &all);
    posix_spawnattr_setsigmask(&l.attributes, &none);
    // In a group of its own, the compiler outlives a Ctrl-C that the host handles.
    posix_spawnattr_setflags(&l.attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    int error = run_intermediary(&l);
    posix_spawnattr_destroy(&l.attributes);
    posix_spawn_file_actions_destroy(&l.actions);
    return error;
}

// Keeps a descriptor clear of the standard three, which the host may have closed.
static int move_up(int fd) {
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, FIRST_FREE_DESCRIPTOR);
    close(fd);
    return moved;
}

int heddle_spawn(const char *path, int served_on, int output) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return -errno;
    int near = move_up(ends[0]), far = move_up(ends[1]);
    int error = near < 0 || far < 0 ? EMFILE : start(path, far, served_on, output);
    close(far);
    if (error) {
        close(near);
        return -error;
    }
    replace_socket(0, near);
    return near;
}

const char *heddle_own_library(void) {
    Dl_info info;
    struct link_map *map;
    return dladdr1(sockets, &info, (void **)&map, RTLD_DL_LINKMAP) ? map->l_name : "";
}
