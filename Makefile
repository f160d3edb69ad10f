# `make` builds into build/, `make run` runs an example, `make test` runs the tests.
# Each installs what it needs first. The rules for each part are in make/.

ifneq ($(words $(CURDIR)),1)
$(error make cannot work in a folder with a blank in its path: move the checkout)
endif

GO ?= go
LLVM := /usr/lib/llvm-22
# With one set of flags, the build, the tests and the linters compile each package once.
# Go gives up where git refuses the checkout, as it does another user's.
export GOFLAGS := $(GOFLAGS) -trimpath $(shell git rev-parse --git-dir >/dev/null 2>&1 || echo -buildvcs=false)

# The files that go into the Go program $(1), for a target that must not be made more often than need be.
go_packages = $(shell $(GO) list -e -deps -f '{{if and .Module .Module.Main}}{{.ImportPath}}{{end}}' ./$(1) | cut -d/ -f4-)
go_sources = go.mod $(shell find $(1) $(call go_packages,$(1)) -type f ! -name '*_test.go' ! -path '*/testdata/*')

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all clean

# A part adds what it builds to `all`, and orders its rules after build-packages.
all:

include make/cross.mk $(filter-out make/cross.mk,$(sort $(wildcard make/*.mk)))

clean:
	rm -rf $(BUILD)
