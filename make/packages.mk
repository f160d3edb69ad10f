# System packages. The targets are silent and instant when nothing is missing.

.PHONY: build-packages host-packages test-packages

build-packages: host-packages cross-packages

host-packages:
	@scripts/install-packages scripts/packages/build.txt

test-packages: build-packages
	@scripts/install-packages scripts/packages/test.txt
