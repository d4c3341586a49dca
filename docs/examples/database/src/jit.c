/* SPDX-License-Identifier: 0BSD */
#include "jit.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stddef.h>

unsigned long compile_expression(int factor) {
  LLVMModuleRef module = LLVMModuleCreateWithName("query");
  LLVMTypeRef number = LLVMInt32Type();
  LLVMValueRef function = LLVMAddFunction(module, "row", LLVMFunctionType(number, &number, 1, 0));
  LLVMBuilderRef builder = LLVMCreateBuilder();
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(function, ""));
  LLVMBuildRet(builder, LLVMBuildMul(builder, LLVMGetParam(function, 0),
                                     LLVMConstInt(number, factor, 0), ""));

  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMTargetRef target;
  char *error = NULL;
  if (LLVMGetTargetFromTriple(LLVMGetDefaultTargetTriple(), &target, &error))
    return 0;
  LLVMTargetMachineRef machine =
      LLVMCreateTargetMachine(target, LLVMGetDefaultTargetTriple(), "", "", LLVMCodeGenLevelDefault,
                              LLVMRelocPIC, LLVMCodeModelDefault);
  LLVMMemoryBufferRef object;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &object))
    return 0;
  return LLVMGetBufferSize(object);
}
