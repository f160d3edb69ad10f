# System packages. The targets are silent and instant when nothing is missing.

.PHONY: build-packages host-packages packaging-packages test-packages

build-packages: host-packages cross-packages

host-packages:
	@scripts/install-packages scripts/packages/build.txt

packaging-packages: build-packages
	@scripts/install-packages scripts/packages/packaging.txt

test-packages: packaging-packages
	@scripts/install-packages scripts/packages/test.txt
