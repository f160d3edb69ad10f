# Installation and packages. All three hold the tree that packaging/stage lays out.

PREFIX ?= /usr/local
# The loader looks only in /etc, so an installation for all users is registered there.
VENDORS ?= $(if $(filter /usr /usr/local,$(PREFIX)),,$(PREFIX))/etc/OpenCL/vendors
PACKAGES ?= $(BUILD)/packages

.PHONY: install uninstall deb dist

install: all
	GO=$(GO) packaging/stage "$(DESTDIR)$(PREFIX)"
	install -d "$(DESTDIR)$(VENDORS)"
	echo "$(PREFIX)/lib/libheddle.so" | install -m 644 /dev/stdin "$(DESTDIR)$(VENDORS)/heddle.icd"

uninstall:
	rm -f "$(DESTDIR)$(VENDORS)/heddle.icd"
	packaging/unstage "$(DESTDIR)$(PREFIX)"

deb dist: all
	GO=$(GO) packaging/$@ "$(PACKAGES)"
