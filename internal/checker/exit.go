package checker

/*
#include <stdlib.h>
#include <unistd.h>

static pid_t failing;

// The C library lets a handler call exit again, and runs the remaining handlers.
static void replace_status(int status, void *unused) {
	(void)unused;
	if (status == 0 && getpid() == failing)
		exit(1);
}

static void fail_at_exit(void) {
	failing = getpid();
	on_exit(replace_status, NULL);
}
*/
import "C"

// failAtExit turns the process's exit status from 0 into 1.
func failAtExit() { C.fail_at_exit() }
