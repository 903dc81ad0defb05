package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import java.lang.classfile.TypeKind;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;

/** A method as an instruction names it. */
record Callee(Class<?> owner, String name, MethodTypeDesc type) {
  static Callee of(Method method) {
    return new Callee(
        method.getDeclaringClass(),
        method.getName(),
        ClassFiles.describe(method.getReturnType(), method.getParameterTypes()));
  }

  TypeKind getResultKind() {
    return TypeKind.from(type.returnType());
  }

  @Override
  public String toString() {
    return name.equals(ConstantDescs.INIT_NAME)
        ? "a constructor of " + owner.getName()
        : owner.getName() + "." + name;
  }
}
