# Installation and packages. All hold the tree that packaging/stage lays out.

PREFIX ?= /usr/local
# The loader looks only in /etc, so an installation for all users is registered there.
VENDORS ?= $(if $(filter /usr /usr/local,$(PREFIX)),,$(PREFIX))/etc/OpenCL/vendors
PACKAGES ?= $(BUILD)/packages

# The scripts' view of the build.
packaging_settings = GO=$(GO) ARCH=$(ARCH) BUILD=$(BUILD) CROSS=$(CROSS) SYSROOT=$(SYSROOT)

.PHONY: install uninstall deb dist wheel conda

install: all native-tool
	$(packaging_settings) packaging/stage "$(DESTDIR)$(PREFIX)"
	install -d "$(DESTDIR)$(VENDORS)"
	echo "$(PREFIX)/lib/libheddle.so" | install -m 644 /dev/stdin "$(DESTDIR)$(VENDORS)/heddle.icd"

uninstall:
	rm -f "$(DESTDIR)$(VENDORS)/heddle.icd"
	packaging/unstage "$(DESTDIR)$(PREFIX)"

dist wheel conda: packaging-packages

deb dist wheel conda: all native-tool
	$(packaging_settings) packaging/$@ "$(PACKAGES)"
