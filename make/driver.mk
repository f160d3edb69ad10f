# The driver: the C stub that the loader opens, the Go core that the stub opens, and the
# file that tells the loader where the stub is.

STUB := $(BUILD)/lib/libheddle.so
CORE := $(BUILD)/lib/heddle/libheddle-core.so

.PHONY: driver driver-always

all: driver

driver: $(STUB) $(CORE) $(BUILD)/vendors/heddle.icd

# Neither library can be unloaded: the core's threads and the stub's fork handler live on.
$(STUB): $(wildcard stub/*.[ch]) | build-packages
	@mkdir -p $(@D)
	$(TARGET_CC) -O2 -g -Wall -Wextra -Werror -shared -fPIC -fvisibility=hidden -pthread \
		-Wl,-z,nodelete -Wl,-Bsymbolic -DENTER_HEADER=\"enter_$(ARCH).h\" \
		$(filter %.c,$^) -ldl -lm -o $@

# Go runs cgo again for a shared library that is up to date, so make decides. Without asyncpreemptoff
# Go would send SIGURG, which belongs to the application. Its DWARF would make gdb warn about a
# missing script in every program that uses OpenCL.
# For gcshrinkstackoff, see growStack in internal/api/opencl.
$(BUILD)/obj/libheddle-core.so: $(call go_sources,cmd/libheddle-core) $(wildcard stub/*.h) make/driver.mk | build-packages
	$(TARGET_GO) build -buildmode=c-shared -trimpath -buildvcs=false \
		-tags linkname -ldflags "-w -checklinkname=0 -X runtime.godebugDefault=asyncpreemptoff=1,gcshrinkstackoff=1 \
			-extldflags=-Wl,--version-script=$(CURDIR)/cmd/libheddle-core/exports.map" \
		-o $@ ./cmd/libheddle-core
	@touch $@

$(CORE): $(BUILD)/obj/libheddle-core.so
	@mkdir -p $(@D)
	@$(GO) run -trimpath ./cmd/libheddle-core/finish $< $@

# It holds an absolute path, so it is written anew if the checkout has moved.
$(BUILD)/vendors/heddle.icd: driver-always
	@mkdir -p $(@D)
	@echo $(STUB) | cmp -s - $@ || echo $(STUB) > $@
