# The SDK for HIP and CUDA. It is laid out like the vendors' own, so that CMake finds its way.

SDK := $(BUILD)/lib/heddle-sdk
CLANG_HEADERS := $(LLVM)/lib/clang/22/include

.PHONY: sdk

all: sdk

sdk: $(patsubst sdk/%,$(SDK)/%,$(shell find sdk -type f)) $(BUILD)/obj/sdk.stamp

$(SDK)/%: sdk/%
	@install -D -m 644 $< $@

# Clang's own headers come along, but for those of other processors. Its OpenMP needs its own library.
$(BUILD)/obj/sdk.stamp: make/sdk.mk | build-packages
	@rm -rf $(SDK)/clang
	@mkdir -p $(@D) $(SDK)/clang/include $(SDK)/bin $(SDK)/lib $(SDK)/nvvm/libdevice
	@cp -R $(CLANG_HEADERS)/cuda_wrappers $(SDK)/clang/include
	@cp $(filter-out $(addprefix $(CLANG_HEADERS)/,arm% altivec% hexagon% hvx% la% lsx% msa% riscv% opencl% vec% vel% wasm% __clang_%),\
		$(wildcard $(CLANG_HEADERS)/*.h)) $(SDK)/clang/include
	@install -m 644 $(LLVM)/lib/libomp.so.5 $(SDK)/lib
	@for name in hipcc nvcc heddle-clang++; do ln -sf ../../../bin/heddle $(SDK)/bin/$$name; done
	@for name in amdhip64 hiprtc cudart cudart_static cudadevrt cuda nvrtc; do ln -sf ../../libheddle-hip.so $(SDK)/lib/lib$$name.so; done
	@touch $@
