# `make` builds into build/, `make run` runs an example, `make test` runs the tests.
# Each installs what it needs first. The rules for each part are in make/.

GO ?= go
LLVM := /usr/lib/llvm-22
BUILD := $(CURDIR)/build
# With one set of flags, the build, the tests and the linters compile each package once.
export GOFLAGS += -trimpath

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all build-packages clean

# A part adds what it builds to `all`, and orders its rules after build-packages.
all:

include $(sort $(wildcard make/*.mk))

clean:
	rm -rf $(BUILD)
