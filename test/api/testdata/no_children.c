// The host ignores SIGCHLD, as daemons do.
#include "host.h"

#include <signal.h>

int main(void) {
	signal(SIGCHLD, SIG_IGN);
	struct job j = start(ADD_ID);
	check_add_id(&j, 1);
	struct sigaction now;
	sigaction(SIGCHLD, NULL, &now);
	CHECK(now.sa_handler == SIG_IGN);
}
