#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace {

using namespace llvm;

class Renumbering final : ValueMapTypeRemapper, ValueMaterializer {
  public:
    explicit Renumbering(ArrayRef<unsigned> numbers) : numbers_(numbers) {}

    void run(Module &module) {
        for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
            alias.replaceAllUsesWith(alias.getAliasee());
            alias.eraseFromParent();
        }
        SmallVector<std::pair<GlobalVariable *, GlobalVariable *>> variables;
        for (GlobalVariable &old : module.globals()) variables.emplace_back(&old, redeclare(old));
        for (Function &function : make_early_inc_range(module)) redeclare(function);

        for (auto [old, next] : variables) {
            if (old->hasInitializer()) next->setInitializer(mapper().mapConstant(*old->getInitializer()));
            old->setInitializer(nullptr);
        }
        for (Function &function : module)
            if (!function.isDeclaration()) rewrite(function);
        values_.clear();
        for (auto [old, next] : variables) {
            old->removeDeadConstantUsers();
            old->eraseFromParent();
        }

        // An intrinsic's name spells the address spaces of its parameters.
        for (Function &function : make_early_inc_range(module))
            if (std::optional<Function *> renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
                function.replaceAllUsesWith(*renamed);
                function.eraseFromParent();
            }
    }

  private:
    ValueMapper mapper() { return ValueMapper(values_, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, this, this); }

    unsigned renumber(unsigned space) const { return space < numbers_.size() ? numbers_[space] : space; }

    Type *remapType(Type *type) override {
        if (type->isPointerTy()) return PointerType::get(type->getContext(), renumber(type->getPointerAddressSpace()));
        if (type->getNumContainedTypes() == 0) return type;
        if (Type *known = types_.lookup(type)) return known;
        Type *result = remapParts(type);
        return types_[type] = result;
    }

    Type *remapParts(Type *type) {
        SmallVector<Type *> parts;
        for (Type *part : type->subtypes()) parts.push_back(remapType(part));
        if (ArrayRef(parts) == type->subtypes()) return type;
        if (auto *array = dyn_cast<ArrayType>(type)) return ArrayType::get(parts[0], array->getNumElements());
        if (auto *vector = dyn_cast<VectorType>(type)) return VectorType::get(parts[0], vector->getElementCount());
        if (auto *function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
    }

    // The mapper would keep a constant cast between two spaces that are now one, which is invalid.
    // The code generator cannot put a cast of null in a variable's initial value.
    Value *materialize(Value *value) override {
        auto *expression = dyn_cast<ConstantExpr>(value);
        if (!expression || expression->getOpcode() != Instruction::AddrSpaceCast) return nullptr;
        Constant *pointer = mapper().mapConstant(*expression->getOperand(0));
        Type *type = remapType(expression->getType());
        if (pointer->isNullValue()) return Constant::getNullValue(type);
        return ConstantExpr::getPointerBitCastOrAddrSpaceCast(pointer, type);
    }

    GlobalVariable *redeclare(GlobalVariable &old) {
        auto *next = new GlobalVariable(*old.getParent(), remapType(old.getValueType()), old.isConstant(), old.getLinkage(), nullptr,
                                        "", &old, old.getThreadLocalMode(), renumber(old.getAddressSpace()));
        next->copyAttributesFrom(&old);
        next->takeName(&old);
        values_[&old] = next;
        return next;
    }

    // A function's type cannot change, so its body moves to a new one. The parameters keep their
    // old types until the body is rewritten.
    void redeclare(Function &old) {
        for (Argument &parameter : old.args())
            for (auto kind : {Attribute::ByVal, Attribute::StructRet})
                if (Attribute a = parameter.getAttribute(kind); a.isValid())
                    parameter.addAttr(Attribute::get(old.getContext(), kind, remapType(a.getValueAsType())));
        auto *type = cast<FunctionType>(remapType(old.getFunctionType()));
        if (type == old.getFunctionType()) return;
        Function *next = Function::Create(type, old.getLinkage(), old.getAddressSpace());
        old.getParent()->getFunctionList().insert(old.getIterator(), next);
        next->copyAttributesFrom(&old);
        next->takeName(&old);
        next->updateAfterNameChange(); // which makes an intrinsic one again
        if (!old.isDeclaration()) {
            next->stealArgumentListFrom(old);
            next->splice(next->end(), &old);
        }
        old.replaceAllUsesWith(next);
        old.eraseFromParent();
    }

    void rewrite(Function &function) {
        mapper().remapFunction(function);
        for (BasicBlock &block : function)
            for (Instruction &instruction : make_early_inc_range(block))
                if (isa<AddrSpaceCastInst>(instruction) && instruction.getType() == instruction.getOperand(0)->getType()) {
                    instruction.replaceAllUsesWith(instruction.getOperand(0));
                    instruction.eraseFromParent();
                }
    }

    ArrayRef<unsigned> numbers_;
    DenseMap<Type *, Type *> types_;
    ValueToValueMapTy values_;
};

} // namespace

extern "C" void heddle_renumber_spaces(void *module, const unsigned *numbers, unsigned count) {
    Renumbering({numbers, count}).run(*static_cast<Module *>(module));
}
