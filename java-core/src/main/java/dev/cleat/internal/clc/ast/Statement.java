package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.SourceMap.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement, a label or a declaration. Labels are items of a block, and have no child statement.
 */
public sealed interface Statement extends Node
    permits Declaration,
        Statement.Block,
        Statement.ExpressionStatement,
        Statement.If,
        Statement.Loop,
        Statement.Switch,
        Statement.Case,
        Statement.Default,
        Statement.Label,
        Statement.Goto,
        Statement.Break,
        Statement.Continue,
        Statement.Return {

  /** A compound statement. The empty statement is an empty block. */
  record Block(Location location, List<Statement> statements) implements Statement {}

  /** An expression that is evaluated for its effects. */
  record ExpressionStatement(Location location, Expression expression) implements Statement {}

  /** A conditional statement. */
  record If(
      Location location, Expression condition, Statement thenBranch, @Nullable Statement elseBranch)
      implements Statement {}

  /** An iteration statement. */
  sealed interface Loop extends Statement {
    /** Returns the pragmas and attributes before the loop, such as {@code #pragma unroll 4}. */
    List<String> hints();

    @Nullable Expression condition();

    Statement body();
  }

  /** A {@code for} loop. Its initializers are declarations, or one expression statement. */
  record For(
      Location location,
      List<String> hints,
      List<Statement> initializers,
      @Nullable Expression condition,
      @Nullable Expression step,
      Statement body)
      implements Loop {}

  /** A {@code while} loop. */
  record While(Location location, List<String> hints, Expression condition, Statement body)
      implements Loop {}

  /** A {@code do} loop. */
  record DoWhile(Location location, List<String> hints, Statement body, Expression condition)
      implements Loop {}

  /** A {@code switch} statement. */
  record Switch(Location location, Expression selector, Statement body) implements Statement {}

  /** A {@code case} label. {@code lastValue} is the inclusive end of a GNU case range. */
  record Case(Location location, Expression value, @Nullable Expression lastValue)
      implements Statement {}

  /** A {@code default} label. */
  record Default(Location location) implements Statement {}

  /** The target of a {@link Goto}. */
  record Label(Location location, String name) implements Statement {}

  /** A {@code goto} statement. */
  record Goto(Location location, String label) implements Statement {}

  /** A {@code break} statement. */
  record Break(Location location) implements Statement {}

  /** A {@code continue} statement. */
  record Continue(Location location) implements Statement {}

  /** A {@code return} statement. */
  record Return(Location location, @Nullable Expression value) implements Statement {}
}
