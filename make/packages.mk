# System packages. Both targets are silent and instant when nothing is missing.

.PHONY: test-packages

build-packages:
	@scripts/install-packages scripts/packages/build.txt

test-packages: build-packages
	@scripts/install-packages scripts/packages/test.txt
