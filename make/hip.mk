# The library that HIP and CUDA programs link with, and the headers that declare its calls.

HIP_STUB := $(BUILD)/lib/libheddle-hip.so
HIP_INCLUDE := $(BUILD)/lib/heddle-sdk/include
HIP_ENTRIES := $(BUILD)/obj/hip/entries_gen.h

.PHONY: hip

all: hip

hip: $(HIP_STUB) driver

# The generator leaves what is up to date alone, so a stamp records its run.
$(BUILD)/obj/hip/stamp: $(wildcard internal/api/hip/*.go internal/api/hip/gen/*.go internal/api/hip/declarations/*) | build-packages
	cd internal/api/hip && $(GO) run ./gen $(HIP_INCLUDE) $(HIP_ENTRIES)
	@touch $@

$(HIP_ENTRIES) $(HIP_INCLUDE)/heddle/api/hip_types.h: $(BUILD)/obj/hip/stamp ;

$(HIP_STUB): $(wildcard stub/hip/*) $(HIP_ENTRIES) $(HIP_INCLUDE)/heddle/api/hip_types.h
	$(TARGET_CC) -O1 -Wall -Wextra -Werror -shared -fPIC -fvisibility=hidden -pthread -Wl,-z,nodelete -Wl,-soname,$(@F) \
		-I$(dir $(HIP_ENTRIES)) -I$(HIP_INCLUDE) -Isdk/include $(filter %.c,$^) -ldl -o $@
