#include "shim.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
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
class Printer : public clang::TextDiagnosticPrinter {
  public:
    using TextDiagnosticPrinter::TextDiagnosticPrinter;
    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &info) override {
        bool aboutExtension = info.getID() == clang::diag::warn_pragma_unknown_extension ||
                              info.getID() == clang::diag::warn_pragma_unsupported_extension;
        if (!aboutExtension || !info.getArgIdentifier(0)->hasMacroDefinition())
            TextDiagnosticPrinter::HandleDiagnostic(level, info);
    }
};

// Unlike clang's own actions, this one sets up no optimiser and no back end.
class EmitModule : public clang::ASTFrontendAction {
  public:
    explicit EmitModule(LLVMContext &context) : context_(context) {}
    std::unique_ptr<Module> module;

  protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &ci, StringRef name) override {
        std::unique_ptr<clang::CodeGenerator> generator(
            clang::CreateLLVMCodeGen(ci.getDiagnostics(), name, ci.getVirtualFileSystemPtr(), ci.getHeaderSearchOpts(),
                                     ci.getPreprocessorOpts(), ci.getCodeGenOpts(), context_));
        generator_ = generator.get();
        return generator;
    }

    void EndSourceFileAction() override {
        if (generator_) module = std::unique_ptr<Module>(generator_->ReleaseModule());
    }

  private:
    LLVMContext &context_;
    clang::CodeGenerator *generator_ = nullptr;
};

std::unique_ptr<Module> compile(LLVMContext &context, ArrayRef<const char *> arguments, uintptr_t files,
                                raw_ostream &log) {
    auto invocation = std::make_shared<clang::CompilerInvocation>();
    clang::DiagnosticOptions plain;
    clang::DiagnosticsEngine early(clang::DiagnosticIDs::create(), plain, new clang::TextDiagnosticPrinter(log, plain));
    if (!clang::CompilerInvocation::CreateFromArgs(*invocation, arguments, early)) return nullptr;

    clang::CompilerInstance instance(std::move(invocation));
    instance.setVirtualFileSystem(makeIntrusiveRefCnt<Files>(files));
    instance.createDiagnostics(new Printer(log, instance.getDiagnosticOpts()));
    instance.setVerboseOutputStream(log);
    EmitModule action(context);
    return instance.ExecuteAction(action) ? std::move(action.module) : nullptr;
}

} // namespace

void *heddle_compile(void *context, const char *arguments, size_t size, uintptr_t files, char **log) {
    std::vector<const char *> list;
    for (const char *p = arguments; p < arguments + size; p += std::strlen(p) + 1) list.push_back(p);
    std::string text;
    raw_string_ostream stream(text);
    auto module = compile(*static_cast<LLVMContext *>(context), list, files, stream);
    *log = strdup(text.c_str());
    return module.release();
}
