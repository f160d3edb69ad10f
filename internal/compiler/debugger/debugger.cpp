#include "debugger.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace {

using namespace llvm;

constexpr unsigned localSpace = 3;

DIExpression *withoutSpace(DIExpression *expression) {
    unsigned space;
    const DIExpression *rest = DIExpression::extractAddressClass(expression, space);
    return DIExpression::get(expression->getContext(), rest ? rest->getElements() : ArrayRef<uint64_t>());
}

SmallVector<DIGlobalVariableExpression *> descriptionsOf(const GlobalVariable &variable) {
    SmallVector<DIGlobalVariableExpression *> descriptions;
    variable.getDebugInfo(descriptions);
    return descriptions;
}

void declare(AllocaInst *slot, StringRef name, DIType *type, ArrayRef<uint64_t> path) {
    DISubprogram *scope = slot->getFunction()->getSubprogram();
    DIBuilder builder(*slot->getModule(), false);
    builder.insertDeclare(slot, builder.createAutoVariable(scope, name, scope->getFile(), scope->getLine(), type),
                          builder.createExpression(path),
                          DILocation::get(slot->getContext(), scope->getLine(), 0, scope), std::next(slot->getIterator()));
}

// Inlining would give an instruction that has no line to the frame outside the kernel, and a debugger
// that steps onto it would lose its place. Returns the kernel's first line.
DebugLoc fillLines(Function &kernel) {
    DebugLoc first, last;
    for (BasicBlock &block : kernel) {
        auto located = find_if(block, [](Instruction &i) { return bool(i.getDebugLoc()); });
        if (first && located != block.end()) last = located->getDebugLoc();
        for (Instruction &instruction : block) {
            if (instruction.getDebugLoc()) last = instruction.getDebugLoc();
            else if (!isa<AllocaInst>(instruction)) instruction.setDebugLoc(last);
            if (!first) first = last;
        }
    }
    return first;
}

} // namespace

void heddle_flatten_locations(void *handle) {
    Module &module = *static_cast<Module *>(handle);
    for (Function &function : module) {
        if (DISubprogram *subprogram = function.getSubprogram(); subprogram && !function.isDeclaration())
            if (!subprogram->getLinkageName().starts_with("_Z")) subprogram->replaceLinkageName(nullptr);
        for (Instruction &instruction : instructions(function))
            for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
                record.setExpression(withoutSpace(record.getExpression()));
    }
    for (GlobalVariable &variable : module.globals()) {
        auto descriptions = descriptionsOf(variable);
        variable.eraseMetadata(LLVMContext::MD_dbg);
        for (auto *description : descriptions)
            variable.addDebugInfo(DIGlobalVariableExpression::get(module.getContext(), description->getVariable(),
                                                                  withoutSpace(description->getExpression())));
    }
}

void heddle_describe_locals(void *handle) {
    Module &module = *static_cast<Module *>(handle);
    for (GlobalVariable &variable : module.globals()) {
        if (variable.getAddressSpace() != localSpace) continue;
        for (auto *description : descriptionsOf(variable)) {
            DIGlobalVariable *described = description->getVariable();
            for (Function &function : module) {
                if (function.isDeclaration() || function.getSubprogram() != described->getScope()) continue;
                auto start = function.getEntryBlock().begin();
                auto *slot = new AllocaInst(variable.getType(), 0, "", start);
                new StoreInst(&variable, slot, function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
                declare(slot, described->getName(), described->getType(), {dwarf::DW_OP_deref});
            }
        }
        variable.eraseMetadata(LLVMContext::MD_dbg);
    }
}

void heddle_forget_absent_variables(void *handle) {
    Module &module = *static_cast<Module *>(handle);
    DenseMap<DIGlobalVariable *, DIGlobalVariableExpression *> present;
    for (GlobalVariable &variable : module.globals()) {
        if (variable.isDeclaration()) variable.eraseMetadata(LLVMContext::MD_dbg);
        for (auto *description : descriptionsOf(variable)) present[description->getVariable()] = description;
    }
    for (DICompileUnit *unit : module.debug_compile_units()) {
        SmallVector<Metadata *> kept;
        for (auto *description : unit->getGlobalVariables()) {
            if (description->getExpression()->isConstant()) kept.push_back(description);
            else if (auto *current = present.lookup(description->getVariable())) kept.push_back(current);
        }
        unit->replaceGlobalVariables(MDTuple::get(module.getContext(), kept));
    }
}

void heddle_hide_function(void *function) { stripDebugInfo(*static_cast<Function *>(function)); }

void heddle_describe_ids(void *handle, const char *name) {
    auto *array = static_cast<AllocaInst *>(handle);
    constexpr int dimensions = 3, bits = 64;
    DIBuilder builder(*array->getModule(), false);
    DIType *size = builder.createBasicType("unsigned long", bits, dwarf::DW_ATE_unsigned);
    DINodeArray range = builder.getOrCreateArray({builder.getOrCreateSubrange(0, dimensions)});
    declare(array, name, builder.createArrayType(dimensions * bits, 0, size, range), {});
}

void heddle_describe_caller(void *caller, void *callee) {
    auto *host = static_cast<Function *>(caller);
    DebugLoc first = fillLines(*static_cast<Function *>(callee));
    if (!first) return;
    DISubprogram *kernel = first->getInlinedAtScope()->getSubprogram();
    DIBuilder builder(*host->getParent(), false, kernel->getUnit());
    DISubprogram *subprogram =
        builder.createFunction(kernel->getUnit(), "<work-group>", "", kernel->getFile(), kernel->getLine(),
                               builder.createSubroutineType(builder.getOrCreateTypeArray({})), kernel->getLine(),
                               DINode::FlagArtificial, DISubprogram::SPFlagDefinition);
    builder.finalizeSubprogram(subprogram);
    host->setSubprogram(subprogram);
    for (Instruction &instruction : instructions(host))
        instruction.setDebugLoc(DILocation::get(host->getContext(), kernel->getLine(), 0, subprogram));
}

int heddle_is_described(void *function) {
    DISubprogram *subprogram = static_cast<Function *>(function)->getSubprogram();
    return subprogram && subprogram->getUnit() && subprogram->getUnit()->getEmissionKind() == DICompileUnit::FullDebug;
}
