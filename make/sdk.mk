# The SDK for HIP and CUDA. It is laid out like the vendors' own, so that CMake finds its way.

SDK := $(BUILD)/lib/heddle-sdk
CLANG_HEADERS := $(LLVM)/lib/clang/22/include

foreign_headers_amd64 := arm%
foreign_headers_arm64 := %intrin.h

.PHONY: sdk

all: sdk

sdk: $(patsubst sdk/%,$(SDK)/%,$(shell find sdk -type f)) $(BUILD)/obj/sdk.stamp

$(SDK)/%: sdk/%
	@install -D -m 644 $< $@

# Clang's own headers come along, but for those of other processors. Its OpenMP needs its own library.
$(BUILD)/obj/sdk.stamp: make/sdk.mk | build-packages
	@rm -rf $(SDK)/clang
	@mkdir -p $(@D) $(SDK)/clang/include $(SDK)/bin $(SDK)/lib
	@cp -R $(CLANG_HEADERS)/cuda_wrappers $(SDK)/clang/include
	@cp $(filter-out $(addprefix $(CLANG_HEADERS)/,$(foreign_headers_$(ARCH)) altivec% hexagon% hvx% la% lsx% msa% riscv% opencl% vec% vel% wasm% __clang_%),\
		$(wildcard $(CLANG_HEADERS)/*.h)) $(SDK)/clang/include
	@install -m 644 $$($(TARGET_CC) -print-file-name=libomp.so.5) $(SDK)/lib
	@for name in hipcc nvcc heddle-clang++; do ln -sf ../../../bin/heddle $(SDK)/bin/$$name; done
	@for name in heddle-hip amdhip64 hiprtc cudart cudart_static cudadevrt cuda nvrtc; do ln -sf ../../libheddle-hip.so $(SDK)/lib/lib$$name.so; done
	@touch $@

# A header for each thing that Heddle lacks, which stops the compiler with its name. They are searched last.
missing_libraries := cublas.h cublas_v2.h cublasLt.h cudnn.h cufft.h cufftXt.h curand.h curand_kernel.h cusolverDn.h cusolverSp.h \
	cusparse.h cusparse_v2.h nccl.h npp.h nvjpeg.h nvml.h miopen/miopen.h hipcub/hipcub.hpp rocprim/rocprim.hpp \
	hiprand/hiprand_kernel.h rocrand/rocrand_kernel.h hipblaslt/hipblaslt.h rccl/rccl.h \
	$(foreach name,blas fft rand solver sparse,$(foreach vendor,hip roc,$(vendor)$(name).h $(vendor)$(name)/$(vendor)$(name).h))
missing_tensor := mma.h rocwmma/rocwmma.hpp
missing_formats := cuda_fp8.h cuda_fp4.h hip/hip_fp8.h hip/hip_fp4.h
missing_graphics := cuda_gl_interop.h cuda_egl_interop.h cudaGL.h hip/hip_gl_interop.h
missing_standard := cuda/atomic cuda/barrier cuda/pipeline cuda/std/atomic cuda/std/type_traits cuda_pipeline.h

# The arguments are a list of headers and what they are for.
define write_missing
@for name in $(1); do echo "#error \"<$$name>: Heddle does not have $(2)\"" | install -D -m 644 /dev/stdin $(SDK)/include/missing/$$name; done
endef

sdk: $(BUILD)/obj/sdk-missing.stamp

$(BUILD)/obj/sdk-missing.stamp: make/sdk.mk
	@rm -rf $(SDK)/include/missing
	$(call write_missing,$(missing_libraries),this library)
	$(call write_missing,$(missing_tensor),tensor cores)
	$(call write_missing,$(missing_formats),floating-point types of under 16 bits)
	$(call write_missing,$(missing_graphics),sharing with graphics)
	$(call write_missing,$(missing_standard),libcu++ and its asynchronous copies)
	@mkdir -p $(@D) && touch $@
