# Tests and linters.

.PHONY: test lint

# Go cannot see that a test depends on build/, so it must not reuse results.
test: all test-packages
	$(GO) test -count=1 ./...

lint: build-packages
	$(GO) vet ./...
	bin=$$(scripts/install-linters) && \
	$$bin/golangci-lint run ./... && \
	$$bin/ruff check && $$bin/ruff format --check && $$bin/mypy
