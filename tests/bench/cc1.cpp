// SPDX-License-Identifier: MIT
//
// cc1 ARG...: clang's compiler proper, for linking statically. It takes what clang -### shows.

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/TargetSelect.h>

// Debian's archives call this, and leave the plug-in out.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "none", [](llvm::PassBuilder &) {}};
}

int main(int argc, const char **argv) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  auto *compiler = new clang::CompilerInstance; // never freed, as in clang itself
  compiler->createDiagnostics();
  if (!clang::CompilerInvocation::CreateFromArgs(compiler->getInvocation(), {argv + 1, argv + argc},
                                                 compiler->getDiagnostics()))
    return 2;
  compiler->createDiagnostics();
  return !clang::ExecuteCompilerInvocation(compiler);
}
