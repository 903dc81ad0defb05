package dev.cleat.internal.ir.bytecode.classfile;

import java.lang.classfile.Attributes;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LocalVariable;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The instructions of one method, with their source lines and structured control flow. */
public final class MethodCode {
  private static final ClassDesc MATCH_EXCEPTION = ClassDesc.of(MatchException.class.getName());

  private final Class<?> owner;
  private final MethodModel model;
  private final String fileName;
  private final int slotCount;
  private final List<Instruction> instructions = new ArrayList<>();
  private final List<Integer> lines = new ArrayList<>();
  private final Map<Label, Integer> labelIndices = new HashMap<>();
  private final Map<String, Integer> fieldWriteCounts = new HashMap<>();
  private final Map<Integer, List<LocalVariable>> variablesBySlot = new HashMap<>();
  private final BasicBlock entry;
  private final int tryIndex;

  MethodCode(Class<?> owner, MethodModel model, CodeModel code) {
    this.owner = owner;
    this.model = model;
    this.fileName =
        model
            .parent()
            .flatMap(classModel -> classModel.findAttribute(Attributes.sourceFile()))
            .map(attribute -> attribute.sourceFile().stringValue())
            .orElse("");
    this.slotCount = model.findAttribute(Attributes.code()).orElseThrow().maxLocals();
    int line = -1;
    for (CodeElement element : code) {
      switch (element) {
        case LineNumber number -> line = number.line();
        case LocalVariable variable ->
            variablesBySlot.computeIfAbsent(variable.slot(), _ -> new ArrayList<>()).add(variable);
        case LabelTarget target -> labelIndices.put(target.label(), instructions.size());
        case Instruction instruction -> {
          instructions.add(instruction);
          lines.add(line);
          if (instruction instanceof FieldInstruction field && field.opcode() == Opcode.PUTFIELD) {
            fieldWriteCounts.merge(field.name().stringValue(), 1, Integer::sum);
          }
        }
        default -> {}
      }
    }
    this.tryIndex =
        code.exceptionHandlers().stream()
            .filter(handler -> !isPatternHandler(handler))
            .mapToInt(handler -> getIndex(handler.tryStart()))
            .min()
            .orElse(-1);
    List<BasicBlock> blocks = ControlFlowGraph.createBlocks(instructions, this::getIndex);
    Structurer.structure(blocks, instructions);
    this.entry = blocks.getFirst();
  }

  /** Returns a method's name, without the hash and the number of a lambda. */
  public static String getDisplayName(String name) {
    return name.startsWith("lambda$") ? "lambda$" + name.split("\\$", -1)[1] : name;
  }

  /**
   * Returns the name of a local variable before an instruction, if the class was compiled with
   * {@code -g}.
   */
  public Optional<String> findVariableName(int slot, int index) {
    return variablesBySlot.getOrDefault(slot, List.of()).stream()
        .filter(variable ->
            getIndex(variable.startScope()) <= index && index <= getIndex(variable.endScope()))
        .map(variable -> variable.name().stringValue())
        .findFirst();
  }

  /** Returns the number of instructions that assign an instance field of this name. */
  public int countFieldWrites(String name) {
    return fieldWriteCounts.getOrDefault(name, 0);
  }

  public Class<?> getOwner() {
    return owner;
  }

  public String getName() {
    return model.methodName().stringValue();
  }

  public MethodTypeDesc getType() {
    return model.methodTypeSymbol();
  }

  public int getSlotCount() {
    return slotCount;
  }

  public BasicBlock getEntry() {
    return entry;
  }

  public int getInstructionCount() {
    return instructions.size();
  }

  public Instruction getInstruction(int index) {
    return instructions.get(index);
  }

  /** Returns the index of the first instruction that an exception handler covers, or -1. */
  public int getTryIndex() {
    return tryIndex;
  }

  /** Returns the source location of an instruction, with a lambda named after its method. */
  public StackTraceElement getLocation(int index) {
    return new StackTraceElement(
        owner.getName(),
        getDisplayName(getName()),
        fileName.isEmpty() ? null : fileName,
        lines.get(index));
  }

  private int getIndex(Label label) {
    return Objects.requireNonNull(labelIndices.get(label));
  }

  /** Tests for the handler that javac puts around the accessors of a record pattern. */
  private boolean isPatternHandler(ExceptionCatch handler) {
    int start = getIndex(handler.handler());
    return instructions.subList(start, Math.min(start + 2, instructions.size())).stream()
        .anyMatch(instruction ->
            instruction instanceof NewObjectInstruction creation
                && creation.className().asSymbol().equals(MATCH_EXCEPTION));
  }
}
