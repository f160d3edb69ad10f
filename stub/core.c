// Loads the Go core so that the application does not notice it, and loads it
// anew in a forked child, where the threads of the old one are gone.
#define _GNU_SOURCE
#include "core.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define CORE_NAME "libheddle-core.so"

_Thread_local core_call thread_core;
core_call hip_core;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// Guarded by lock.
static struct {
	bool tried;     // in this process
	bool inherited; // an ancestor's core is mapped, and must never run
	core_call call;
	void (*prepare_thread)(void);
	char directory[PATH_MAX];
	int copies;
	struct sigaction host_actions[NSIG];
} core;

static void forget_core_in_child(void) {
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	core.inherited |= core.tried;
	core.tried = false;
	core.call = thread_core = NULL;
}

// Runs when the loader opens us, before the application can change its working directory.
__attribute__((constructor)) static void set_up(void) {
	Dl_info self;
	char path[PATH_MAX];
	if (dladdr(&core, &self) && realpath(self.dli_fname, path)) {
		snprintf(core.directory, sizeof core.directory, "%.*s/heddle", (int)(strrchr(path, '/') - path), path);
	}
	pthread_atfork(NULL, NULL, forget_core_in_child);
}

static bool is_fault(int number) { return number == SIGSEGV || number == SIGBUS || number == SIGFPE; }

static bool handled_by_a_core(const struct sigaction *action) {
	Dl_info owner;
	return dladdr((void *)action->sa_sigaction, &owner) &&
	       (strstr(owner.dli_fname, CORE_NAME) || strncmp(owner.dli_fname, "/proc/", 6) == 0);
}

// Also takes out the handlers of an inherited core, so that the new one chains to the application's.
static void note_host_actions(void) {
	for (int number = 1; number < NSIG; number++) {
		struct sigaction now;
		if (sigaction(number, NULL, &now) != 0) continue;
		if (core.inherited && handled_by_a_core(&now)) {
			sigaction(number, &core.host_actions[number], NULL);
		} else {
			core.host_actions[number] = now;
		}
	}
}

static void take_default_action(int number, siginfo_t *info, void *context) {
	(void)context;
	signal(number, SIG_DFL);
	if (info->si_code <= 0) raise(number); // a fault comes again by itself
}

// With no handler to chain to, Go would report a crash in the application's callback as its own.
static void give_faults_a_handler(void) {
	const struct sigaction by_default = {.sa_sigaction = take_default_action, .sa_flags = SA_SIGINFO | SA_ONSTACK};
	for (int number = 1; number < NSIG; number++) {
		if (is_fault(number) && core.host_actions[number].sa_handler == SIG_DFL) sigaction(number, &by_default, NULL);
	}
}

// Go keeps the faults, whose earlier handlers it chains to.
static void restore_host_actions(void) {
	for (int number = 1; number < NSIG; number++) {
		const struct sigaction *before = &core.host_actions[number];
		struct sigaction now;
		if (is_fault(number) || sigaction(number, NULL, &now) != 0) continue;
		if (now.sa_handler != before->sa_handler || now.sa_flags != before->sa_flags) sigaction(number, before, NULL);
	}
}

// dlopen gives back the library that it has when it knows the file or the name. So the
// copy is a new file, and each generation spells its name with one more slash.
static void *open_copy(const char *path) {
	int original = open(path, O_RDONLY | O_CLOEXEC);
	int copy = memfd_create(CORE_NAME, MFD_CLOEXEC);
	ssize_t sent;
	do {
		sent = sendfile(copy, original, NULL, 1 << 30);
	} while (sent > 0);
	void *library = NULL;
	char process[32] = ""; // a debugger would take /proc/self for its own
	if (sent == 0 && readlink("/proc/self", process, sizeof process - 1) > 0 && ++core.copies < PATH_MAX / 2) {
		char name[PATH_MAX];
		char *end = name + sprintf(name, "/proc/%s/fd", process);
		memset(end, '/', core.copies);
		sprintf(end + core.copies, "%d", copy);
		library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	}
	int cause = errno;
	if (original >= 0) close(original);
	if (copy >= 0) close(copy);
	errno = cause;
	return library;
}

// Go reserves this much when it starts, and would end the process if it could not.
static bool has_address_space(void) {
	const size_t mebibytes = 1600;
	void *room = mmap(NULL, mebibytes << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (room != MAP_FAILED) return munmap(room, mebibytes << 20) == 0;
	fprintf(stderr, "heddle: cannot reserve %zu MiB of address space; raise `ulimit -v`\n", mebibytes);
	return false;
}

static void load(struct host *host) {
	char path[PATH_MAX + sizeof CORE_NAME];
	snprintf(path, sizeof path, "%s/" CORE_NAME, core.directory);
	note_host_actions();
	give_faults_a_handler();
	void *library = core.inherited ? open_copy(path) : dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!library) {
		const char *reason = dlerror();
		fprintf(stderr, "heddle: cannot load %s: %s\n", path, reason ? reason : strerror(errno));
		return;
	}
	host->directory = core.directory;
	int (*start)(struct host *) = (int (*)(struct host *))dlsym(library, "heddle_core_start");
	bool started = start && start(host);
	restore_host_actions();
	if (!started) {
		fprintf(stderr, "heddle: %s is not from the same build as libheddle.so\n", path);
		return;
	}
	core.prepare_thread = (void (*)(void))dlsym(library, "heddle_core_prepare_thread");
	hip_core = (core_call)dlsym(library, "heddle_core_hip_call");
	core.call = (core_call)dlsym(library, "heddle_core_call");
}

// Go's threads inherit the signal mask and the floating-point state of the loading thread,
// and Go unblocks some signals on each thread that first calls it.
core_call core_attach(struct host *host) {
	sigset_t all, mask;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask);
	fenv_t environment;
	fegetenv(&environment);
	fesetenv(FE_DFL_ENV);

	pthread_mutex_lock(&lock);
	if (!core.tried) {
		core.tried = true;
		struct rlimit files; // Go raises the limit, which breaks programs that use select
		getrlimit(RLIMIT_NOFILE, &files);
		if (has_address_space()) load(host);
		setrlimit(RLIMIT_NOFILE, &files);
	}
	thread_core = core.call;
	pthread_mutex_unlock(&lock);
	if (thread_core) core.prepare_thread();

	fesetenv(&environment);
	// A thread that waits runs kernels, and a fault whose signal is blocked ends the process.
	for (int number = 1; thread_core && number < NSIG; number++) {
		if (is_fault(number) || number == SIGILL || number == SIGTRAP) sigdelset(&mask, number);
	}
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return thread_core;
}
