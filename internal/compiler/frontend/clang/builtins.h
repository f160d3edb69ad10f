#pragma once

namespace clang {
class Sema;
}

// Has the built-in functions of OpenCL declared as the program comes to name them.
void heddle_declare_built_ins(clang::Sema &sema);
