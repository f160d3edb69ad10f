#include "shim.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <cstring>

namespace {

using namespace llvm;

constexpr unsigned globalSpace = 1;

class Lowering : public ValueMapTypeRemapper {
  public:
    Type *remapType(Type *type) override {
        if (type->getNumContainedTypes() == 0 && !type->isTargetExtTy()) return type;
        if (Type *known = lowered_.lookup(type)) return known;
        Type *result = lower(type);
        return lowered_[type] = result;
    }

  private:
    Type *lower(Type *type) {
        LLVMContext &context = type->getContext();
        if (auto *opaque = dyn_cast<TargetExtType>(type)) {
            if (opaque->getName() == "spirv.Sampler") return Type::getInt64Ty(context);
            return PointerType::get(context, globalSpace);
        }
        SmallVector<Type *> parts;
        for (Type *part : type->subtypes()) parts.push_back(remapType(part));
        if (ArrayRef(parts) == type->subtypes()) return type;
        if (auto *array = dyn_cast<ArrayType>(type)) return ArrayType::get(parts[0], array->getNumElements());
        if (auto *function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        return StructType::get(context, parts, cast<StructType>(type)->isPacked());
    }

    DenseMap<Type *, Type *> lowered_;
};

// A function's type cannot change, so its body moves to a new one. The parameters keep their
// old types until the body is remapped.
void changeSignature(Function &old, FunctionType *type) {
    Function *next = Function::Create(type, old.getLinkage(), old.getAddressSpace());
    old.getParent()->getFunctionList().insert(old.getIterator(), next);
    next->copyAttributesFrom(&old);
    next->copyMetadata(&old, 0);
    next->takeName(&old);
    if (!old.isDeclaration()) {
        next->stealArgumentListFrom(old);
        next->splice(next->end(), &old);
    }
    old.replaceAllUsesWith(next);
    old.eraseFromParent();
}

AttributeList lowerAttributes(Function &function, Lowering &lowering) {
    AttributeList list = function.getAttributes();
    for (unsigned index : list.indexes())
        for (auto kind : {Attribute::ByVal, Attribute::StructRet})
            if (Attribute a = list.getAttributeAtIndex(index, kind); a.isValid())
                list = list.replaceAttributeTypeAtIndex(function.getContext(), index, kind,
                                                        lowering.remapType(a.getValueAsType()));
    return list;
}

} // namespace

void heddle_lower_opaque_types(void *handle) {
    Module &module = *static_cast<Module *>(handle);
    Lowering lowering;
    for (Function &function : make_early_inc_range(module))
        if (Type *type = lowering.remapType(function.getFunctionType()); type != function.getFunctionType())
            changeSignature(function, cast<FunctionType>(type));

    ValueToValueMapTy values;
    ValueMapper mapper(values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &lowering);
    for (GlobalVariable &variable : module.globals())
        if (variable.hasInitializer() && lowering.remapType(variable.getValueType()) != variable.getValueType())
            variable.replaceInitializer(mapper.mapConstant(*variable.getInitializer()));
    for (Function &function : module) {
        function.setAttributes(lowerAttributes(function, lowering));
        if (!function.isDeclaration()) mapper.remapFunction(function);
    }
}

void heddle_import_variable(void *handle) {
    auto &variable = *static_cast<GlobalVariable *>(handle);
    variable.setInitializer(nullptr);
    variable.setDSOLocal(false);
}

char *heddle_demangle(const char *symbol) { return strdup(demangle(symbol).c_str()); }
