package dev.cleat.internal.clc.ast;

import java.util.OptionalLong;

/**
 * A declared entity. Symbols are compared by identity, and all declarations of an entity share one.
 */
public sealed interface Symbol {
  String name();

  /** Where a variable is declared. */
  enum Storage {
    PARAMETER,
    /** In a function, without {@code static}. This includes a kernel's local memory. */
    BLOCK,
    /** At program scope, or in a function with {@code static} or {@code extern}. */
    PROGRAM
  }

  /** A variable or a parameter. An array parameter has a pointer type. */
  final class Variable implements Symbol {
    private final String name;
    private final Storage storage;
    private QualifiedType type;
    private OptionalLong constantValue = OptionalLong.empty();

    public Variable(String name, QualifiedType type, Storage storage) {
      this.name = name;
      this.type = type;
      this.storage = storage;
    }

    /** Records what the initializer determines. Only the parser calls this. */
    public void complete(QualifiedType type, OptionalLong constantValue) {
      this.type = type;
      this.constantValue = constantValue;
    }

    @Override
    public String name() {
      return name;
    }

    public QualifiedType type() {
      return type;
    }

    public Storage storage() {
      return storage;
    }

    /** Returns the value of a read-only integer variable whose initializer is constant. */
    public OptionalLong constantValue() {
      return constantValue;
    }

    @Override
    public String toString() {
      return name;
    }
  }

  /** A function that the program declares. Each overload has its own symbol. */
  final class Function implements Symbol {
    private final String name;
    private final QualifiedType returnType;

    public Function(String name, QualifiedType returnType) {
      this.name = name;
      this.returnType = returnType;
    }

    @Override
    public String name() {
      return name;
    }

    public QualifiedType returnType() {
      return returnType;
    }

    @Override
    public String toString() {
      return name;
    }
  }

  /** An enumeration constant, with its value if the host can evaluate it. */
  record EnumConstant(String name, OptionalLong value) implements Symbol {}
}
