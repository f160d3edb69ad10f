# Tests of the cross-build under qemu-user; see docs/arm64.md. `make test` includes the quick form.

.PHONY: test-arm64 test-arm64-quick count-arm64 emulation emulation-peers

ifndef CROSS
# The emulated runtime mostly uses the host's compiler process, since LLVM is 14 times slower under qemu.
test-arm64 test-arm64-quick count-arm64: all test-packages
	$(if $(filter arm64,$(HOST_ARCH)),@echo "This machine is arm64: make test runs the tests.",@$(MAKE) --no-print-directory ARCH=arm64 $@)
else
EMULATE := $(CURDIR)/test/arm64/emulate
emulated_test = $(TARGET_GO) test -vet=off -count=1 -timeout 2h -exec $(EMULATE)
with_sve = QEMU_CPU=max,pauth=off,sve-default-vector-length=$(1)

# The arguments are a processor, the first seed and the number of kernels. The oracle runs on the host.
random_kernels = $(1) $(GO) test -count=1 -timeout 0 -v ./test/random -run MatchTheOracle -device cpu -seed $(2) -kernels $(3) \
	-worker '$(EMULATE) $(BUILD)/test/random.test'

# qemu ignores limits on address space, adds its own memory to a process's, and is too slow for launches
# to come in bursts. The sysroot has no OpenGL, and the pool's models run on the host.
beyond_emulation := AddressSpace|MemoryStaysBounded|BecomeGraphs|OpenGL|UnderWeakMemory|SimulatedMachine

test-arm64-quick: emulation
	$(emulated_test) ./internal/device/cpu/loader ./test/api ./test/cpu ./test/builtins -run '$(subst $() ,|,$(quick_tests))' -skip Hosts/interrupts
	$(call random_kernels,QEMU_CPU=neoverse-n1,1,12) -settings 'HEDDLE_CPU_WIDTH=neon HEDDLE_CPU_TIERS=off'
	$(call random_kernels,$(call with_sve,32),13,12) -settings 'HEDDLE_CPU_WIDTH=sve HEDDLE_CPU_TIERS=off'
	$(GO) test -count=1 ./test/arm64 -run Emulated -emulate quick

quick_tests := CodeRuns Reach ADRP EachWidthOfLoad HostsSeeNothing FaultInAKernel TestMath$$

test-arm64: all emulation emulation-peers
	$(emulated_test) ./internal/target ./internal/device/cpu/... $(addprefix ./test/,api cpu builtins groups images pipes enqueue variants) \
		-skip '$(beyond_emulation)'
	$(emulated_test) ./test/hip -run Features
	$(emulated_test) ./test/gpu -skip 'Assemble|$(beyond_emulation)'
	$(call with_sve,32) $(emulated_test) ./test/cpu ./test/builtins ./test/groups -skip '$(beyond_emulation)|.*/(WIDTH=)?(neon|scalar)$$'
	$(call random_kernels,QEMU_CPU=neoverse-n1,1,700)
	$(call random_kernels,QEMU_CPU=cortex-a53,701,300)
	$(call random_kernels,$(call with_sve,16),1001,400)
	$(call random_kernels,$(call with_sve,32),1401,400)
	$(call random_kernels,$(call with_sve,64),1801,200)
	$(GO) test -count=1 -timeout 2h ./test/arm64 -emulate full

# Instructions executed beside Debian's PoCL. The static qemu has no plugins.
count-arm64: emulation emulation-peers
	@echo qemu-user | scripts/install-packages -
	$(CC) -O2 -Wall -Wextra -Werror -Wno-unused-parameter -shared -fPIC test/arm64/testdata/count.c -o $(BUILD)/obj/count.so
	EMULATOR=qemu-aarch64 QEMU_PLUGIN=$(BUILD)/obj/count.so POCL_LLVM_CPU_NAME=neoverse-n1 \
	HEDDLE_CPU_TIERS=off HEDDLE_CPU_SPECIALISE=eager HEDDLE_CPU_WAIT=sleep HEDDLE_SCHEDULE=model \
		$(NATIVE_BUILD)/bin/heddle-bench --worker '$(EMULATE) $(BUILD)/bin/heddle-bench' -r heddle=$(STUB),pocl=$(SYSROOT)/usr/lib/$(CROSS:-=)/libpocl.so.2 \
		--cpu-time --minimum --scale 0.0625 --rounds 2 --slice 0 --warmup 0 --timeout 20m $(or $(ARGS),kernels)

# An emulated runtime can have the host's compiler process, or its own under qemu.
emulation: driver hip sdk tool $(BUILD)/bin/heddle-bench $(BUILD)/test/random.test
	@scripts/install-sysroot $(HOST_ARCH) $(SYSROOT)-emulator scripts/packages/emulation.txt
	@mkdir -p $(BUILD)/lib/native $(BUILD)/lib/emulated
	@ln -sfn $(SYSROOT) $(BUILD)/sysroot
	@ln -sf $(SYSROOT)-emulator/usr/bin/qemu-aarch64-static $(BUILD)/qemu
	@ln -sf ../../../lib/heddle/heddle-compiler ../../../lib/heddle/builtins.lib $(BUILD)/lib/native
	@printf '#!/bin/sh\nexec $(BUILD)/qemu -cpu neoverse-n1 $(COMPILER)\n' | install /dev/stdin $(BUILD)/lib/emulated/heddle-compiler

emulation-peers: | build-packages
	@scripts/install-sysroot $(ARCH) $(SYSROOT) scripts/packages/sysroot-peers.txt

$(BUILD)/test/random.test: driver-always | build-packages
	$(TARGET_GO) test -vet=off -c -o $@ ./test/random
endif
