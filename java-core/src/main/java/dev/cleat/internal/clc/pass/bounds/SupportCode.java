package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.SourceFile;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.MemoryObject;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.fault.layout.FaultRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Generates the code that uses bounds.h: checks, bounds, and a kernel's prologue and epilogue. */
final class SupportCode {
  /** The name of the pointer to the work-item's {@code cleat_check_state}. */
  static final String STATE = "cleat_checks";

  static final CType BOUNDS_TYPE = new CType.Opaque("cleat_bounds");

  private static final String HEADER_RESOURCE = "dev/cleat/internal/clc/pass/bounds/bounds.h";

  private final CheckPlan plan;
  private final boolean targetsCpu;
  private final Declaration.Function kernel;
  private final List<CheckParameters.Word> words;

  /** The accessible part of each pointer argument, by the index of its object. */
  private final List<CheckParameters.Window> windows;

  SupportCode(CheckPlan plan, CheckParameters parameters, boolean targetsCpu) {
    this.plan = plan;
    this.targetsCpu = targetsCpu;
    kernel = plan.getSites().getKernel();
    words = parameters.getWords();
    windows = parameters.listWindows();
  }

  /** Returns bounds.h, after the constants that it needs. */
  Declaration createHeader() {
    int pollInterval = targetsCpu ? FaultRecord.CPU_POLL_INTERVAL : FaultRecord.GPU_POLL_INTERVAL;
    int objectCount = plan.hasLookups() ? plan.getSites().getObjects().size() : 0;
    return new Declaration.Verbatim(
        kernel.location(),
        defineMacro("CLEAT_REPORTS_AT_CHECK", targetsCpu ? 1 : 0)
            + FaultRecord.createHeader(pollInterval)
            + defineMacro("CLEAT_OBJECT_SHIFT", FaultCode.OBJECT_SHIFT)
            + defineMacro("CLEAT_UNKNOWN_OBJECT", FaultCode.UNKNOWN_OBJECT)
            + defineMacro("CLEAT_OBJECT_COUNT", objectCount)
            + SourceFile.resource(SupportCode.class.getClassLoader(), HEADER_RESOURCE)
                .orElseThrow()
                .text());
  }

  /** Returns the statements that apply the arguments' offsets and create the check state. */
  List<Statement> createPrologue() {
    Location location = kernel.location();
    List<Statement> statements = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      if (words.get(i).kind() == CheckParameters.Kind.ARGUMENT_OFFSET) {
        Symbol.Variable parameter = kernel.parameters().get(words.get(i).parameterIndex()).symbol();
        CType type = parameter.type().type();
        statements.add(
            Templates.createStatement(
                location,
                "$0 = ($1)(($2 char*)$0 + $3);",
                parameter,
                type,
                Types.getPointee(type).addressSpace().getKeyword(),
                CheckParameters.formatWord(i)));
      }
    }
    if (plan.hasState(kernel.symbol())) {
      statements.add(
          Templates.createStatement(
              location,
              "cleat_check_state $0[1]; cleat_start_checks($0, $1, $2);",
              STATE,
              CheckParameters.RECORDS_NAME,
              CheckParameters.formatWord(0)));
    }
    for (MemoryObject argument : plan.getSites().getObjects().subList(0, windows.size())) {
      if (plan.needsRegistration(argument)) {
        Expression address =
            Templates.createExpression(
                location,
                CType.UNKNOWN,
                "($0 char*)$1 + ($2)",
                getAddressSpace(argument).getKeyword(),
                argument.name(),
                windows.get(argument.index()).firstByte());
        statements.add(
            new Statement.ExpressionStatement(
                location, createRegistration(argument, address, createArgumentSize(argument))));
      }
    }
    return statements;
  }

  /** Returns whether a work-item keeps its fault until it exits. See bounds.h. */
  boolean needsEpilogue() {
    return !targetsCpu;
  }

  /** Returns the statement that reports the work-item's fault. */
  Statement createEpilogue() {
    StringBuilder size = new StringBuilder();
    for (int i = 0; i < windows.size(); i++) {
      int kind = (FaultCode.ELEMENT_INDEX | (i << FaultCode.OBJECT_SHIFT)) >>> FaultCode.FLAG_SHIFT;
      size.append("$0->fault_code >> $1 == " + kind + " ? " + windows.get(i).byteCount() + " : ");
    }
    return Templates.createStatement(
        kernel.location(),
        "if (__builtin_expect($0->fault_code != 0, 0)) { $0->fault_size = "
            + size
            + "$0->fault_size; cleat_report_fault($0); }",
        STATE,
        FaultCode.FLAG_SHIFT);
  }

  /** Returns the condition for an access of constant width at a stable {@code offset}. */
  Expression createPointerCheck(
      CheckSite.PointerAccess site, PointerTracker.Tracked pointer, Expression offset) {
    Location location = site.location();
    CheckSite.Extent extent = site.extent();
    String elementSize = formatElementSize(site.pointer().type());
    Optional<MemoryObject> argument =
        site.pointer() instanceof Expression.Identifier(_, _, var symbol) && extent.width() == 1
            ? plan.findFixedArgument(symbol).filter(this::startsAtParameter)
            : Optional.empty();
    if (argument.isPresent()) {
      return createCheck(
          location,
          "cleat_check_argument($0, $1, $2, $3 / $4, $3)",
          FaultCode.format(site, FaultCode.ELEMENT_INDEX, argument.get().index()),
          offset,
          createArgumentSize(argument.get()),
          elementSize);
    }
    return createBoundsCheck(
        site,
        pointer,
        createSize(location, "(ulong)$0 * $1 * $2", offset, extent.offsetScale(), elementSize),
        createSize(location, "$0 * $1", extent.width(), elementSize));
  }

  /** Returns the condition for an access of a positive, stable {@code count} of elements. */
  Expression createSpanCheck(
      CheckSite.PointerAccess site,
      PointerTracker.Tracked pointer,
      Expression count,
      Expression stride) {
    Location location = site.location();
    String elementSize = formatElementSize(site.pointer().type());
    return createBoundsCheck(
        site,
        pointer,
        createSize(location, "0"),
        createSize(location, "cleat_compute_span($0, $1, $2)", count, stride, elementSize));
  }

  static Expression createIndexCheck(
      CheckSite.IndexAccess site, Expression array, Expression index) {
    Location location = site.location();
    return createCheck(
        location,
        "cleat_check_index($0, $1, $2, $3)",
        FaultCode.format(site, 0, 0),
        index,
        site.length().isPresent()
            ? site.length().getAsLong()
            : createSize(location, "sizeof($0) / sizeof($0[0])", array));
  }

  /** Returns a condition for each component of a stable {@code coordinate}. */
  static List<Expression> createImageChecks(
      CheckSite.ImageAccess site, Expression image, Expression coordinate) {
    List<ImageDimension> dimensions = ImageDimension.listFor(site);
    List<Expression> checks = new ArrayList<>();
    for (int i = 0; i < dimensions.size(); i++) {
      checks.add(
          createCheck(
              site.location(),
              "cleat_check_index($0, $1, (int)$2$3, $4($5))",
              FaultCode.format(site, 0, i),
              coordinate,
              coordinate.type() instanceof CType.Vector ? ".s" + i : "",
              dimensions.get(i).queryFunction,
              image));
    }
    return checks;
  }

  /** {@code readsFlagEachTime} is for a loop in which one iteration can take long. */
  static Expression createPoll(Location location, boolean readsFlagEachTime) {
    return createCheck(
        location, readsFlagEachTime ? "cleat_read_interrupt($0)" : "cleat_poll_interrupt($0)");
  }

  Expression createArgumentBounds(MemoryObject argument) {
    Expression bounds = createBounds(createArgumentSize(argument), argument.index());
    String firstByte = windows.get(argument.index()).firstByte();
    return startsAtParameter(argument)
        ? bounds
        : advanceBounds(bounds, createSize(kernel.location(), "-(ulong)($0)", firstByte));
  }

  static Expression createBounds(Expression size, int objectIndex) {
    return Templates.createExpression(
        size.location(), BOUNDS_TYPE, "cleat_make_bounds($0, $1)", size, objectIndex);
  }

  /** Returns the bounds of {@link FaultCode#NO_OBJECT} or {@link FaultCode#UNKNOWN_OBJECT}. */
  static Expression createEmptyBounds(Location location, int objectIndex) {
    return createBounds(createSize(location, "0"), objectIndex);
  }

  static Expression advanceBounds(Expression bounds, Expression byteCount) {
    return Templates.createExpression(
        bounds.location(), BOUNDS_TYPE, "cleat_advance_bounds($0, $1)", bounds, byteCount);
  }

  /** Returns the variable in which a function leaves the bounds of its result. */
  static Expression createReturnedBounds(Location location) {
    return Templates.createExpression(location, BOUNDS_TYPE, "$0->returned_bounds", STATE);
  }

  static Declaration.Variable createStateParameter(Location location) {
    QualifiedType state =
        QualifiedType.of(new CType.Opaque("cleat_check_state"))
            .withAddressSpace(AddressSpace.PRIVATE);
    return Templates.createParameter(location, QualifiedType.of(new CType.Pointer(state)), STATE);
  }

  /** Returns the call that makes {@code object} accessible to pointers without bounds. */
  static Expression createRegistration(MemoryObject object, Expression lvalue) {
    Location location = lvalue.location();
    return createRegistration(
        object,
        Templates.createExpression(location, CType.UNKNOWN, "&$0", lvalue),
        createSize(location, "sizeof($0)", lvalue));
  }

  private static Expression createRegistration(
      MemoryObject object, Expression address, Expression size) {
    AddressSpace space = getAddressSpace(object);
    return Templates.createExpression(
        address.location(),
        CType.Scalar.VOID,
        "cleat_register_object($0, $1, CLEAT_SPACE_$2, (size_t)$3, "
            + (space == AddressSpace.CONSTANT ? "0" : "CLEAT_GENERIC_ADDRESS($3)")
            + ", $4)",
        STATE,
        object.index(),
        space,
        address,
        size);
  }

  static AddressSpace getAddressSpace(MemoryObject object) {
    AddressSpace space = object.type().addressSpace();
    return space == AddressSpace.DEFAULT ? AddressSpace.PRIVATE : space;
  }

  /** Returns the number of bytes by which an increment advances a pointer. */
  static String formatElementSize(CType pointerType) {
    QualifiedType pointee = Types.getPointee(pointerType);
    return switch (pointee.type()) {
      case CType.Scalar _, CType.Vector _ -> Long.toString(Types.getSize(pointee.type()).orElse(1));
      default -> "sizeof(" + pointee.withoutQualifiers() + ")";
    };
  }

  private Expression createBoundsCheck(
      CheckSite.PointerAccess site,
      PointerTracker.Tracked pointer,
      Expression byteOffset,
      Expression width) {
    Expression bounds = advanceBounds(pointer.bounds(), byteOffset);
    if (plan.hasLookups()) {
      bounds =
          Templates.createExpression(
              site.location(),
              BOUNDS_TYPE,
              "cleat_resolve_bounds($0, $1, CLEAT_SPACE_$2, (size_t)$3 + $4, $5)",
              STATE,
              bounds,
              Types.getPointee(site.pointer().type()).addressSpace(),
              pointer.value(),
              byteOffset,
              width);
    }
    return createCheck(
        site.location(),
        "cleat_check_bounds($0, $1, $2, $3)",
        FaultCode.format(site, 0, 0),
        bounds,
        width);
  }

  private boolean startsAtParameter(MemoryObject argument) {
    return windows.get(argument.index()).firstByte().equals(CheckParameters.NO_OFFSET);
  }

  private Expression createArgumentSize(MemoryObject argument) {
    return createSize(kernel.location(), "$0", windows.get(argument.index()).byteCount());
  }

  /** Creates a condition. In {@code format}, $0 is the state and $1 is the first argument. */
  private static Expression createCheck(Location location, String format, Object... arguments) {
    List<Object> allArguments = new ArrayList<>(List.of(arguments));
    allArguments.addFirst(STATE);
    return Templates.createExpression(location, CType.Scalar.BOOL, format, allArguments.toArray());
  }

  private static Expression createSize(Location location, String format, Object... arguments) {
    return Templates.createExpression(location, CType.Scalar.ULONG, format, arguments);
  }

  private static String defineMacro(String name, int value) {
    return "#define " + name + " " + value + "\n";
  }
}
