#include "offload.h"

#include <clang/Basic/MacroBuilder.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

#include <cstring>

using namespace llvm;

struct heddle_pass {
    IntrusiveRefCntPtr<vfs::InMemoryFileSystem> files = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
    std::string log;
    raw_string_ostream logStream{log};
    std::unique_ptr<clang::CompilerInstance> instance;
    SmallString<0> output;
};

namespace {

// Clang's spirv64, but for the operands of inline PTX, which that refuses, and its macros, which
// would send libraries down paths for SYCL.
class DeviceTarget : public clang::TargetInfo {
  public:
    explicit DeviceTarget(TargetInfo &base) : TargetInfo(base), base_(&base) {}

    bool validateAsmConstraint(const char *&name, ConstraintInfo &info) const override {
        info.setAllowsRegister();
        return std::strchr("chlqfd", *name);
    }
    void getTargetDefines(const clang::LangOptions &, clang::MacroBuilder &) const override {}
    SmallVector<clang::Builtin::InfosShard> getTargetBuiltins() const override { return {}; }
    BuiltinVaListKind getBuiltinVaListKind() const override { return base_->getBuiltinVaListKind(); }
    std::string_view getClobbers() const override { return ""; }
    ArrayRef<const char *> getGCCRegNames() const override { return {}; }
    ArrayRef<GCCRegAlias> getGCCRegAliases() const override { return {}; }
    bool isValidGCCRegisterName(StringRef) const override { return true; }
    bool useFP16ConversionIntrinsics() const override { return false; }
    bool hasBitIntType() const override { return true; }
    bool hasInt128Type() const override { return true; }
    clang::CallingConv getDefaultCallingConv() const override { return base_->getDefaultCallingConv(); }
    CallingConvCheckResult checkCallingConvention(clang::CallingConv c) const override { return base_->checkCallingConvention(c); }

    void setVendor(llvm::Triple::VendorType vendor) { const_cast<llvm::Triple &>(getTriple()).setVendor(vendor); }

  private:
    IntrusiveRefCntPtr<TargetInfo> base_;
};

// For spirv64, clang puts a calling convention in a kernel's type, which then fits no function pointer.
// It does not if the vendor is AMD. So that is the vendor, except while code is generated.
class PlainKernelTypes : public clang::MultiplexConsumer {
  public:
    PlainKernelTypes(std::unique_ptr<clang::ASTConsumer> generator, DeviceTarget &target)
        : MultiplexConsumer(std::move(generator)), target_(target) {}

    bool HandleTopLevelDecl(clang::DeclGroupRef d) override { return Generating{target_}, MultiplexConsumer::HandleTopLevelDecl(d); }
    void HandleVTable(clang::CXXRecordDecl *d) override { Generating{target_}, MultiplexConsumer::HandleVTable(d); }
    void HandleTranslationUnit(clang::ASTContext &c) override { Generating{target_}, MultiplexConsumer::HandleTranslationUnit(c); }
    void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *d) override {
        Generating{target_}, MultiplexConsumer::HandleCXXStaticMemberVarInstantiation(d);
    }

  private:
    struct Generating {
        explicit Generating(DeviceTarget &t) : target(t) { target.setVendor(Triple::UnknownVendor); }
        ~Generating() { target.setVendor(Triple::AMD); }
        DeviceTarget &target;
    };
    DeviceTarget &target_;
};

// Stops before the optimiser, so that Go can change the module.
class GenerateModule : public clang::ASTFrontendAction {
  public:
    explicit GenerateModule(LLVMContext &context) : context_(context) {}
    std::unique_ptr<Module> module;

  protected:
    bool BeginInvocation(clang::CompilerInstance &ci) override {
        if (ci.getLangOpts().CUDAIsDevice) ci.setTarget(new DeviceTarget(ci.getTarget()));
        return true;
    }

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &ci, StringRef name) override {
        std::unique_ptr<clang::CodeGenerator> generator(
            clang::CreateLLVMCodeGen(ci.getDiagnostics(), name, ci.getVirtualFileSystemPtr(), ci.getHeaderSearchOpts(),
                                     ci.getPreprocessorOpts(), ci.getCodeGenOpts(), context_));
        generator_ = generator.get();
        if (ci.getLangOpts().CUDAIsDevice)
            return std::make_unique<PlainKernelTypes>(std::move(generator), static_cast<DeviceTarget &>(ci.getTarget()));
        return generator;
    }

    void EndSourceFileAction() override {
        if (generator_) module = std::unique_ptr<Module>(generator_->ReleaseModule());
    }

  private:
    LLVMContext &context_;
    clang::CodeGenerator *generator_ = nullptr;
};

// Clang's driver finds the system's headers and turns the user's flags into the front end's.
std::shared_ptr<clang::CompilerInvocation> invocationFor(ArrayRef<const char *> arguments, IntrusiveRefCntPtr<vfs::FileSystem> files,
                                                         raw_ostream &log) {
    clang::DiagnosticOptions plain;
    clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), plain, new clang::TextDiagnosticPrinter(log, plain));
    diagnostics.setIgnoreAllWarnings(true);
    clang::driver::Driver driver(arguments[0], sys::getDefaultTargetTriple(), diagnostics, "heddle", files);
    std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(arguments));
    if (!compilation || diagnostics.hasErrorOccurred() || compilation->getJobs().empty()) return nullptr;
    auto invocation = std::make_shared<clang::CompilerInvocation>();
    ArrayRef<const char *> frontEnd = compilation->getJobs().begin()->getArguments();
    if (!clang::CompilerInvocation::CreateFromArgs(*invocation, frontEnd.drop_front(), diagnostics)) return nullptr;
    invocation->getFrontendOpts().DisableFree = invocation->getCodeGenOpts().DisableFree = false;
    return invocation;
}

} // namespace

heddle_pass *heddle_new_pass(void) { return new heddle_pass; }

void heddle_free_pass(heddle_pass *pass) { delete pass; }

void heddle_add_file(heddle_pass *pass, const char *path, const char *content, size_t size) {
    pass->files->addFile(path, 0, MemoryBuffer::getMemBufferCopy({content, size}, path));
}

bool heddle_parse(heddle_pass *pass, void *context, const char *arguments, size_t size, void **module) {
    std::vector<const char *> list;
    for (const char *p = arguments; p < arguments + size; p += std::strlen(p) + 1) list.push_back(p);
    auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(vfs::getRealFileSystem());
    files->pushOverlay(pass->files);
    auto invocation = invocationFor(list, files, pass->logStream);
    if (!invocation) return false;

    pass->instance = std::make_unique<clang::CompilerInstance>(std::move(invocation));
    clang::CompilerInstance &ci = *pass->instance;
    ci.setVirtualFileSystem(files);
    ci.createDiagnostics(new clang::TextDiagnosticPrinter(pass->logStream, ci.getDiagnosticOpts()));
    ci.setVerboseOutputStream(pass->logStream);
    switch (ci.getFrontendOpts().ProgramAction) {
    case clang::frontend::PrintPreprocessedInput: {
        clang::PrintPreprocessedAction action;
        return ci.ExecuteAction(action);
    }
    case clang::frontend::RunPreprocessorOnly: {
        clang::PreprocessOnlyAction action;
        return ci.ExecuteAction(action);
    }
    case clang::frontend::ParseSyntaxOnly: {
        clang::SyntaxOnlyAction action;
        return ci.ExecuteAction(action);
    }
    default:
        GenerateModule action(*static_cast<LLVMContext *>(context));
        if (!ci.ExecuteAction(action) || !action.module) return false;
        *module = action.module.release();
        return true;
    }
}

bool heddle_emit(heddle_pass *pass, void *module, const char **output, size_t *size) {
    clang::CompilerInstance &ci = *pass->instance;
    bool asText = ci.getFrontendOpts().ProgramAction == clang::frontend::EmitAssembly;
    clang::emitBackendOutput(ci, ci.getCodeGenOpts(), ci.getTarget().getDataLayoutString(), static_cast<Module *>(module),
                             asText ? clang::Backend_EmitAssembly : clang::Backend_EmitObj, ci.getVirtualFileSystemPtr(),
                             std::make_unique<raw_svector_ostream>(pass->output));
    *output = pass->output.data();
    *size = pass->output.size();
    return !ci.getDiagnostics().hasErrorOccurred();
}

const char *heddle_log(heddle_pass *pass) { return pass->log.c_str(); }

char *heddle_function_name(const char *symbol) {
    ItaniumPartialDemangler demangler;
    return demangler.partialDemangle(symbol) ? nullptr : demangler.getFunctionName(nullptr, nullptr);
}

void heddle_expand_constant_users(void *variable) { convertUsersOfConstantsToInstructions({static_cast<Constant *>(variable)}); }
