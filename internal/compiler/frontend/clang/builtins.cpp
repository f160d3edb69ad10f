// Clang can declare the built-in functions on demand, which spares it a header of 18,000 lines. But
// it declares every overload anew at each call, and none once the program has a function of that name.
#include "builtins.h"

#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/Attr.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace {

using namespace clang;

class BuiltIns : public ExternalSemaSource, public ASTMutationListener {
  public:
    explicit BuiltIns(Sema &sema) : sema_(sema), language_(const_cast<LangOptions &>(sema.getLangOpts())) {
        // C++ has lookups, such as ::sqrt, that never come to LookupUnqualified.
        language_.DeclareOpenCLBuiltins = language_.CPlusPlus;
    }

    // Called for a name that the program has not declared. A declaration may take any name.
    bool LookupUnqualified(LookupResult &result, Scope *) override {
        if (language_.CPlusPlus || result.isForRedeclaration() || result.getLookupKind() != Sema::LookupOrdinaryName)
            return false;
        for (NamedDecl *overload : overloads(result.getLookupName())) result.addDecl(overload);
        result.resolveKind();
        return !result.empty();
    }

    // A kernel or an overload stands beside the built-ins of its name, and replaces one with its parameters.
    void AddedVisibleDecl(const DeclContext *context, const Decl *added) override {
        const FunctionDecl *own = added->getAsFunction();
        if (!own || own->isImplicit() || !context->isTranslationUnit() || !own->getIdentifier() || !sema_.TUScope) return;
        bool overloaded = language_.CPlusPlus || own->hasAttr<OverloadableAttr>() || own->hasAttr<DeviceKernelAttr>();
        if (!overloaded || !inScope_.insert(own->getDeclName()).second) return;
        for (NamedDecl *overload : overloads(own->getDeclName())) {
            if (overload == own || sameParameters(*overload->getAsFunction(), *own)) continue;
            sema_.TUScope->AddDecl(overload);
            sema_.IdResolver.AddDecl(overload);
            if (language_.CPlusPlus) sema_.Context.getTranslationUnitDecl()->addDecl(overload);
        }
    }

  private:
    llvm::SmallVector<NamedDecl *> overloads(DeclarationName name) {
        if (auto known = declared_.find(name); known != declared_.end()) return known->second;
        auto found = clangsOverloads(name);
        if (!found.empty()) addWideAtomics(name, found);
        return declared_[name] = found;
    }

    // OpenCL has atomic_add and its kin for 32 bits, and atom_add for 64 too. Programs mix the names up,
    // and clang would pass a 64-bit pointer to a 32-bit function.
    void addWideAtomics(DeclarationName name, llvm::SmallVector<NamedDecl *> &found) {
        StringRef operation = name.isIdentifier() ? name.getAsIdentifierInfo()->getName() : "";
        if (!operation.consume_front("atomic_")) return;
        ASTContext &types = sema_.Context;
        std::string proper = "atom_" + operation.str();
        std::string warning = "OpenCL calls this function '" + proper + "' for 64 bits";
        for (NamedDecl *overload : clangsOverloads(&types.Idents.get(proper))) {
            FunctionDecl *model = overload->getAsFunction();
            if (types.getTypeSize(model->getReturnType()) != 64) continue;
            auto *twin = FunctionDecl::Create(types, model->getDeclContext(), {}, {}, name, model->getType(), nullptr, SC_Extern);
            twin->setImplicit();
            twin->setParams(model->parameters());
            twin->setAttrs(model->getAttrs());
            Expr *always = IntegerLiteral::Create(types, llvm::APInt(32, 1), types.IntTy, {});
            twin->addAttr(DiagnoseIfAttr::CreateImplicit(types, always, warning, DiagnoseIfAttr::DS_warning, "", false, twin));
            found.push_back(twin);
        }
    }

    llvm::SmallVector<NamedDecl *> clangsOverloads(DeclarationName name) {
        LookupResult result(sema_, name, SourceLocation(), Sema::LookupOrdinaryName);
        language_.DeclareOpenCLBuiltins = true;
        sema_.LookupBuiltin(result);
        language_.DeclareOpenCLBuiltins = language_.CPlusPlus;
        llvm::SmallVector<NamedDecl *> found;
        for (NamedDecl *overload : result)
            if (isa<FunctionDecl>(overload) && !overload->hasAttr<BuiltinAttr>()) found.push_back(overload);
        return found;
    }

    bool sameParameters(const FunctionDecl &a, const FunctionDecl &b) const {
        ASTContext &types = sema_.Context;
        auto plain = [&](const ParmVarDecl *p) { return types.getCanonicalParamType(p->getType().getUnqualifiedType()); };
        return llvm::equal(a.parameters(), b.parameters(), [&](auto *x, auto *y) { return plain(x) == plain(y); });
    }

    Sema &sema_;
    LangOptions &language_;
    llvm::DenseMap<DeclarationName, llvm::SmallVector<NamedDecl *>> declared_;
    llvm::DenseSet<DeclarationName> inScope_;
};

} // namespace

void heddle_declare_built_ins(Sema &sema) {
    auto builtIns = llvm::makeIntrusiveRefCnt<BuiltIns>(sema);
    sema.Context.setASTMutationListener(builtIns.get());
    sema.addExternalSource(builtIns);
}
