package dev.cleat.internal.ir;

import dev.cleat.internal.ir.Expression.Variable;
import java.util.ArrayList;
import java.util.List;

/**
 * A step of a function. Control flow is structured: a jump names the label of an enclosing block or
 * loop. Each constructor throws {@link IllegalArgumentException} for operands of the wrong types.
 */
public sealed interface Statement {
  /** Returns the expressions that this statement evaluates, without those of nested statements. */
  default List<Expression> getExpressions() {
    return switch (this) {
      case Assign assign -> List.of(assign.value());
      case Load load -> List.of(load.address().index());
      case Store store -> List.of(store.address().index(), store.value());
      case Atomic atomic -> prepend(atomic.address().index(), atomic.operands());
      case If branch -> List.of(branch.condition());
      case Switch choice -> List.of(choice.selector());
      case Return exit -> exit.values();
      case Check check -> prepend(check.condition(), check.values());
      case Call call ->
          call.arguments().stream()
              .filter(Expression.class::isInstance)
              .map(Expression.class::cast)
              .toList();
      case Barrier _, Block _, Loop _, Break _, Continue _ -> List.of();
    };
  }

  /** Returns the statement lists that are nested directly in this statement. */
  default List<List<Statement>> getBodies() {
    return switch (this) {
      case If branch -> List.of(branch.thenBody(), branch.elseBody());
      case Block block -> List.of(block.body());
      case Loop loop -> List.of(loop.body());
      case Switch choice -> {
        List<List<Statement>> bodies = new ArrayList<>();
        choice.cases().forEach(branch -> bodies.add(branch.body()));
        bodies.add(choice.defaultBody());
        yield bodies;
      }
      default -> List.of();
    };
  }

  /** Returns the variables that this statement assigns, without those of nested statements. */
  default List<Variable> getTargets() {
    return switch (this) {
      case Assign assign -> List.of(assign.target());
      case Load load -> List.of(load.target());
      case Atomic atomic -> List.of(atomic.target());
      case Call call -> call.targets();
      default -> List.of();
    };
  }

  private static List<Expression> prepend(Expression first, List<Expression> rest) {
    List<Expression> all = new ArrayList<>(rest);
    all.addFirst(first);
    return all;
  }

  /** Assigns a variable. */
  record Assign(Variable target, Expression value) implements Statement {
    public Assign {
      TypeRules.require(target.type() == value.type(), "An assignment", target, value);
    }
  }

  /** Reads a scalar from an array. */
  record Load(Variable target, Address address) implements Statement {
    public Load {
      TypeRules.require(target.type() == address.type(), address, target);
    }
  }

  /** Writes a scalar to an array. A half is rounded to nearest, ties to even. */
  record Store(Address address, Expression value) implements Statement {
    public Store {
      TypeRules.require(value.type() == address.type(), address, value);
    }
  }

  /**
   * Updates a 32-bit or 64-bit scalar in global or local memory atomically, and assigns its
   * previous value to {@code target}.
   */
  record Atomic(Variable target, Operator operator, Address address, List<Expression> operands)
      implements Statement {
    /** An update, with the meaning of the {@link BinaryOperator} of its name if there is one. */
    public enum Operator {
      ADD,
      MIN,
      MAX,
      AND,
      OR,
      XOR,
      EXCHANGE,
      /** Takes the expected value and the new value, and compares bits. */
      COMPARE_EXCHANGE
    }

    public Atomic {
      operands = List.copyOf(operands);
      ScalarType type = address.type();
      boolean isBitwise =
          operator == Operator.AND || operator == Operator.OR || operator == Operator.XOR;
      if (target.type() != type
          || operands.size() != (operator == Operator.COMPARE_EXCHANGE ? 2 : 1)
          || operands.stream().anyMatch(operand -> operand.type() != type)
          || (isBitwise && type.isFloatingPoint())
          || address.array().layout().fields().get(address.field()).kind().getByteSize()
              < Integer.BYTES) {
        throw TypeRules.createError("An atomic " + operator + " of a " + type, operands);
      }
    }
  }

  /**
   * Waits for the work-group, and orders its accesses to local memory and perhaps global memory.
   *
   * @param fencesGlobalMemory whether it also orders the accesses to global memory
   * @param site the index of its location in {@link DebugInfo#sites}
   */
  record Barrier(boolean fencesGlobalMemory, int site) implements Statement {}

  /** Runs one of two bodies. */
  record If(Expression condition, List<Statement> thenBody, List<Statement> elseBody)
      implements Statement {
    public If {
      TypeRules.require(condition.type() == ScalarType.BOOL, "An if", condition);
      thenBody = List.copyOf(thenBody);
      elseBody = List.copyOf(elseBody);
    }
  }

  /** Runs {@code body} once. A {@link Break} with {@code label} leaves it. */
  record Block(int label, List<Statement> body) implements Statement {
    public Block {
      body = List.copyOf(body);
    }
  }

  /**
   * Repeats {@code body} until a jump leaves it. If {@code isBounded}, it is known to end soon, and
   * does not poll for an interrupt.
   */
  record Loop(int label, List<Statement> body, boolean isBounded) implements Statement {
    public Loop {
      body = List.copyOf(body);
    }
  }

  /** Leaves the enclosing block or loop that has {@code label}. */
  record Break(int label) implements Statement {}

  /** Starts the next iteration of the enclosing loop that has {@code label}. */
  record Continue(int label) implements Statement {}

  /** Runs the one case that lists the integer {@code selector}. Cases do not fall through. */
  record Switch(Expression selector, List<Case> cases, List<Statement> defaultBody)
      implements Statement {
    /** The body for some values of the selector. */
    public record Case(List<Long> keys, List<Statement> body) {
      public Case {
        keys = List.copyOf(keys);
        body = List.copyOf(body);
      }
    }

    public Switch {
      TypeRules.require(selector.type().isInteger(), "A switch", selector);
      cases = List.copyOf(cases);
      defaultBody = List.copyOf(defaultBody);
    }
  }

  /** Leaves the function with one value for each of its result types. */
  record Return(List<Expression> values) implements Statement {
    public Return {
      values = List.copyOf(values);
    }
  }

  /**
   * Faults unless {@code condition} holds. After a fault, the work-item accesses no memory.
   *
   * @param condition what must hold
   * @param site the index in {@link DebugInfo#sites}
   * @param values up to two longs for the exception's message
   */
  record Check(Expression condition, int site, List<Expression> values) implements Statement {
    public Check {
      TypeRules.require(condition.type() == ScalarType.BOOL, "A check", condition);
      values = List.copyOf(values);
      if (values.size() > 2 || values.stream().anyMatch(value -> value.type() != ScalarType.LONG)) {
        throw TypeRules.createError("The message of a check", values);
      }
    }
  }

  /**
   * Calls another function, which is inlined before code generation. Trees are immutable, so no
   * function can call itself.
   *
   * @param targets the variables that receive the results
   * @param callee the function
   * @param arguments one operand for each parameter. An array may be in any address space.
   * @param idOffset the first of the caller's IDs that are reserved for those of the callee
   * @param siteOffset the first of the caller's check sites that are reserved for the callee's
   */
  record Call(
      List<Variable> targets,
      IrFunction callee,
      List<Operand> arguments,
      int idOffset,
      int siteOffset)
      implements Statement {
    public Call {
      targets = List.copyOf(targets);
      arguments = List.copyOf(arguments);
    }
  }
}
