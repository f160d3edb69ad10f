# Tests and linters.

.PHONY: test test-clients test-install test-clone lint

# Go cannot see that a test depends on build/, so it must not reuse results.
test: all test-packages
	$(GO) test -count=1 -timeout 30m ./...
	$(GO) test -race ./internal/core
	$(GO) test -tags linkname -ldflags=-checklinkname=0 ./internal/timeslice
	@$(MAKE) --no-print-directory test-arm64-quick

# The full forms of the third-party programs that `make test` samples.
test-clients: all test-packages
	@scripts/install-packages scripts/packages/clients.txt
	$(GO) test -count=1 -timeout 2h -v ./test/clients -full

# Every kind of installation, also on glibc 2.28. It needs micromamba.
test-install: all test-packages
	$(GO) test -count=1 -timeout 1h -v ./test/install -full

# The same, made in a fresh clone of the last commit.
test-clone: test-packages
	$(GO) test -count=1 -timeout 1h -v ./test/install -full -clone

# A cache shared by checkouts would have findings filtered by the comments in another one's files.
# CHECKOUT does the same for cgo's output in Go's cache, which names the files that it came from.
own_cgo := CGO_CPPFLAGS="$$CGO_CPPFLAGS -DCHECKOUT=$$(pwd | cksum | cut -d' ' -f1)"
lint: export GOLANGCI_LINT_CACHE := $(BUILD)/lint-cache
lint: test-packages
	$(own_cgo) $(GO) vet -tags linkname ./...
	bin=$$(scripts/install-linters) && \
	$(own_cgo) $$bin/golangci-lint run ./... && \
	$$bin/ruff check && $$bin/ruff format --check && $$bin/mypy
