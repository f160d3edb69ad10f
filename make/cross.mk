# `make ARCH=arm64` cross-builds into build/arm64, with Debian's cross compiler and a sysroot of that
# architecture's packages. The Makefile includes this first.

HOST_ARCH := $(shell $(GO) env GOHOSTARCH)
ARCH := $(HOST_ARCH)
NATIVE_BUILD := $(CURDIR)/build

# TARGET_GO and TARGET_CC make what is shipped. GO also runs the generators.
ifeq ($(ARCH),$(HOST_ARCH))
BUILD := $(NATIVE_BUILD)
TARGET_CC := $(CC)
TARGET_GO := $(GO)
else ifeq ($(ARCH),arm64)
BUILD := $(NATIVE_BUILD)/$(ARCH)
CROSS := aarch64-linux-gnu-
SYSROOT := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/heddle-sysroot/$(ARCH)
TARGET_CC := $(CROSS)gcc --sysroot=$(SYSROOT)
TARGET_GO := GOARCH=$(ARCH) CGO_ENABLED=1 CC='$(TARGET_CC)' CXX='$(CROSS)g++ --sysroot=$(SYSROOT)' $(GO)
else
$(error ARCH is $(ARCH), and must be $(HOST_ARCH) or arm64)
endif

.PHONY: cross-packages compiler-packages native-tool

ifdef CROSS
# LLVM is most of the download, and only heddle-compiler needs it.
cross-packages: host-packages
	@scripts/install-packages scripts/packages/cross.txt
	@scripts/install-sysroot $(ARCH) $(SYSROOT) scripts/packages/sysroot-runtime.txt

compiler-packages: build-packages
	@scripts/install-sysroot $(ARCH) $(SYSROOT) scripts/packages/sysroot-compiler.txt

# The packages take their version and manuals from a tool that runs here.
native-tool: | build-packages
	@$(MAKE) --no-print-directory ARCH=$(HOST_ARCH) tool
else
cross-packages:
compiler-packages: build-packages
native-tool: tool
endif
