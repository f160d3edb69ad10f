// Xlib's callbacks. They are C because a forked child may run them, and must not enter our Go.
#include "glx.h"

#include <stdlib.h>

// XExtData, with what Xlib leaves to its owner. Xlib frees it when the display closes.
struct watcher {
	int number;
	void *next;
	int (*free_private)(struct watcher *);
	_Atomic int *open;
};

static int note_closing(struct watcher *w) {
	*w->open = 0;
	return 0;
}

static int ignore_error(void *display, void *error) { return 0; }

uintptr_t heddle_x_error_handler(void) { return (uintptr_t)ignore_error; }

// The flag is never freed, since either side may outlive the other.
uintptr_t heddle_x_watcher(int number, int **open) {
	struct watcher *w = calloc(1, sizeof *w);
	_Atomic int *flag = malloc(sizeof *flag);
	if (!w || !flag) {
		free(w);
		free((void *)flag);
		return 0;
	}
	*flag = 1;
	*w = (struct watcher){number, NULL, note_closing, flag};
	*open = (int *)flag;
	return (uintptr_t)w;
}
