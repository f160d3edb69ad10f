#include "builtins.h"
#include "shim.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <cstring>

extern "C" void heddleLookUp(uintptr_t files, char *path, heddle_file *file);

namespace {

using namespace llvm;

class OpenFile : public vfs::File {
  public:
    OpenFile(vfs::Status status, StringRef content) : status_(std::move(status)), content_(content) {}
    ErrorOr<vfs::Status> status() override { return status_; }
    std::error_code close() override { return {}; }
    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool, bool) override {
        return MemoryBuffer::getMemBufferCopy(content_, name);
    }

  private:
    vfs::Status status_;
    StringRef content_;
};

// Hands every question about a file to Go.
class Files : public vfs::FileSystem {
  public:
    explicit Files(uintptr_t handle) : handle_(handle) {}

    ErrorOr<vfs::Status> status(const Twine &path) override {
        auto file = openFileForRead(path);
        return file ? (*file)->status() : file.getError();
    }

    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
        std::string name = path.str();
        heddle_file file{};
        heddleLookUp(handle_, name.data(), &file);
        if (file.kind == HEDDLE_MISSING) return std::make_error_code(std::errc::no_such_file_or_directory);
        if (file.kind == HEDDLE_UNUSABLE) return std::make_error_code(std::errc::operation_not_permitted);
        auto type = file.kind == HEDDLE_FOLDER ? sys::fs::file_type::directory_file : sys::fs::file_type::regular_file;
        vfs::Status status(name, {0, file.id}, {}, 0, 0, file.size, type, sys::fs::all_read);
        return std::make_unique<OpenFile>(status, StringRef(file.content, file.size));
    }

    vfs::directory_iterator dir_begin(const Twine &, std::error_code &error) override {
        error = std::make_error_code(std::errc::not_supported);
        return {};
    }
    std::error_code setCurrentWorkingDirectory(const Twine &) override { return {}; }
    ErrorOr<std::string> getCurrentWorkingDirectory() const override { return std::string("."); }

  private:
    uintptr_t handle_;
};

// Clang takes a pragma for only some extensions; every one that has a macro deserves silence.
// Clang would count those as errors under -Werror, so they come here as warnings.
class Printer : public clang::TextDiagnosticPrinter {
  public:
    using TextDiagnosticPrinter::TextDiagnosticPrinter;
    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &info) override {
        bool aboutExtension = info.getID() == clang::diag::warn_pragma_unknown_extension ||
                              info.getID() == clang::diag::warn_pragma_unsupported_extension;
        if (aboutExtension && info.getArgIdentifier(0)->hasMacroDefinition()) return;
        if (aboutExtension && info.getDiags()->getWarningsAsErrors()) level = clang::DiagnosticsEngine::Error;
        TextDiagnosticPrinter::HandleDiagnostic(level, info);
    }
};

// Marks what no other module can refer to. Clang generates that only if something here uses it.
class Privatise : public clang::SemaConsumer {
  public:
    explicit Privatise(bool whole) : whole_(whole) {}

    void InitializeSema(clang::Sema &sema) override { heddle_declare_built_ins(sema); }

    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
        for (clang::Decl *decl : group) {
            if (auto *function = dyn_cast<clang::FunctionDecl>(decl)) visit(*function);
            if (auto *variable = dyn_cast<clang::VarDecl>(decl)) visit(*variable);
        }
        return true;
    }

    // C99 wants an external definition beside an inline one; OpenCL programs do without.
    void HandleTranslationUnit(clang::ASTContext &context) override {
        for (clang::FunctionDecl *function : inlined_)
            if (context.GetGVALinkageForFunction(function) == clang::GVA_AvailableExternally) hide(*function);
    }

  private:
    static void hide(clang::Decl &decl) { decl.addAttr(clang::InternalLinkageAttr::CreateImplicit(decl.getASTContext())); }

    void visit(clang::FunctionDecl &function) {
        if (function.isInvalidDecl() || !function.doesThisDeclarationHaveABody() || function.hasAttr<clang::DeviceKernelAttr>())
            return;
        if (whole_) hide(function);
        else if (function.isInlined()) inlined_.push_back(&function);
    }

    void visit(clang::VarDecl &variable) const {
        if (whole_ && variable.hasInit() && variable.getType().getAddressSpace() == clang::LangAS::opencl_constant)
            hide(variable);
    }

    bool whole_;
    std::vector<clang::FunctionDecl *> inlined_;
};

// Unlike clang's own actions, this one sets up no optimiser and no back end.
class EmitModule : public clang::ASTFrontendAction {
  public:
    EmitModule(LLVMContext &context, bool whole) : context_(context), whole_(whole) {}
    std::unique_ptr<Module> module;

  protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &ci, StringRef name) override {
        std::unique_ptr<clang::CodeGenerator> generator(
            clang::CreateLLVMCodeGen(ci.getDiagnostics(), name, ci.getVirtualFileSystemPtr(), ci.getHeaderSearchOpts(),
                                     ci.getPreprocessorOpts(), ci.getCodeGenOpts(), context_));
        generator_ = generator.get();
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<Privatise>(whole_));
        consumers.push_back(std::move(generator));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }

    void EndSourceFileAction() override {
        if (generator_) module = std::unique_ptr<Module>(generator_->ReleaseModule());
    }

  private:
    LLVMContext &context_;
    bool whole_;
    clang::CodeGenerator *generator_ = nullptr;
};

std::unique_ptr<Module> compile(LLVMContext &context, ArrayRef<const char *> arguments, bool whole, uintptr_t files,
                                raw_ostream &log) {
    auto invocation = std::make_shared<clang::CompilerInvocation>();
    clang::DiagnosticOptions plain;
    clang::DiagnosticsEngine early(clang::DiagnosticIDs::create(), plain, new clang::TextDiagnosticPrinter(log, plain));
    if (!clang::CompilerInvocation::CreateFromArgs(*invocation, arguments, early)) return nullptr;

    clang::CompilerInstance instance(std::move(invocation));
    instance.setVirtualFileSystem(makeIntrusiveRefCnt<Files>(files));
    instance.createDiagnostics(new Printer(log, instance.getDiagnosticOpts()));
    instance.setVerboseOutputStream(log);
    EmitModule action(context, whole);
    return instance.ExecuteAction(action) ? std::move(action.module) : nullptr;
}

} // namespace

void *heddle_compile(void *context, const char *arguments, size_t size, bool whole, uintptr_t files, char **log) {
    std::vector<const char *> list;
    for (const char *p = arguments; p < arguments + size; p += std::strlen(p) + 1) list.push_back(p);
    std::string text;
    raw_string_ostream stream(text);
    auto module = compile(*static_cast<LLVMContext *>(context), list, whole, files, stream);
    *log = strdup(text.c_str());
    return module.release();
}
