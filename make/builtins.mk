# The built-in library: OpenCL C compiled to small bitcode modules, in one indexed file.
# A source in one of these folders is compiled once for each of the folder's types.

BUILTINS := $(BUILD)/lib/heddle/builtins.lib
# The modules are the same for every architecture.
BUILTIN_OBJ := $(NATIVE_BUILD)/obj/builtins

builtin_types_real := float double
builtin_types_floating := half float double
builtin_types_integer := char uchar short ushort int uint long ulong
builtin_types_element := $(builtin_types_integer) $(builtin_types_floating)
builtin_types_atomic := int uint long ulong $(builtin_types_floating)

# A source whose name starts with one of these replaces common definitions on the targets that name it.
builtin_overlays := nvptx

# Contraction is off, because the sources say where an operation may fuse.
BUILTIN_FLAGS := -cc1 -triple spir64-unknown-unknown -x cl -cl-std=CL3.0 -O2 -emit-llvm \
	-finclude-default-header -fdeclare-opencl-builtins -internal-isystem $(LLVM)/lib/clang/22/include \
	-fno-builtin -fno-convergent-functions -relaxed-aliasing -ffp-contract=off -discard-value-names -cl-fp32-correctly-rounded-divide-sqrt \
	-Wall -Wextra -Werror -Wno-c23-extensions -Wno-bitwise-instead-of-logical -Ibuiltins

# The edits give every function the C calling convention and lazy linking.
define compile_builtin
@mkdir -p $(@D)
@$(LLVM)/bin/clang $(BUILTIN_FLAGS) $(1) -dependency-file $(@:.bc=.d) -MT $@ -MP $< -o $(@:.bc=.ll)
@sed -E -e 's/ spir_func / /' -e 's/^define dso_local /define linkonce_odr /' -e '/^!(llvm|opencl)\./d' $(@:.bc=.ll) | \
	$(LLVM)/bin/llvm-as -o $@
endef

builtin_modules := $(patsubst builtins/%.cl,$(BUILTIN_OBJ)/%.bc,$(wildcard builtins/*.cl))

$(BUILTIN_OBJ)/%.bc: builtins/%.cl make/builtins.mk | build-packages
	$(call compile_builtin)

define builtins_of_type
builtin_modules += $(patsubst builtins/%.cl,$(BUILTIN_OBJ)/%.$(2).bc,$(wildcard builtins/$(1)/*.cl))
$(BUILTIN_OBJ)/$(1)/%.$(2).bc: builtins/$(1)/%.cl make/builtins.mk | build-packages
	$$(call compile_builtin,-DT=$(2))
endef
$(foreach folder,real floating integer element atomic,\
	$(foreach type,$(builtin_types_$(folder)),$(eval $(call builtins_of_type,$(folder),$(type)))))

$(BUILTINS): $(builtin_modules) $(call go_sources,internal/compiler/library/pack)
	@mkdir -p $(@D)
	@echo "pack $@"
	@$(GO) run ./internal/compiler/library/pack $(builtin_overlays) $@ $(builtin_modules)

all: $(BUILTINS)

-include $(builtin_modules:.bc=.d)
