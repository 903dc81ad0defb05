package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Templates;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The hidden parameters of a checked kernel. The first is the buffer of {@link FaultRecord}s. The
 * others are {@code ulong} vectors that hold a list of {@link Word}s, so that most kernels need
 * just one.
 */
public final class CheckParameters {
  static final String RECORDS_NAME = "cleat_fault_records";
  static final String NO_OFFSET = "0";

  private static final String VECTOR_PREFIX = "cleat_check_words";
  private static final int MAX_VECTOR_LENGTH = 16;

  /** The meaning of a word. */
  public enum Kind {
    /** The byte offset of the launch's record in the buffer of records, a multiple of 8. */
    RECORD_OFFSET,
    /** The size in bytes of a pointer argument, from its offset on. It is 0 for NULL. */
    ARGUMENT_SIZE,
    /** The number of bytes that the kernel adds to a global or constant pointer argument. */
    ARGUMENT_OFFSET
  }

  /**
   * A 64-bit value that the host supplies at each launch.
   *
   * @param parameterIndex the index of the kernel parameter that it describes, or -1
   */
  public record Word(Kind kind, int parameterIndex) {}

  /**
   * The part of a pointer argument that the kernel may access, as two OpenCL C expressions that are
   * valid anywhere in the kernel's body. A fault's index is relative to the window.
   *
   * @param firstByte the window's offset from the parameter's value
   */
  public record Window(String firstByte, String byteCount) {}

  private final Map<Integer, Window> windows;
  private final Declaration.Function kernel;
  private final List<Word> words;

  /**
   * Lays out the hidden parameters of {@code kernel}, which do not depend on the checked sites.
   *
   * @param hasOffsets whether each global or constant pointer argument has a byte offset
   */
  public CheckParameters(Declaration.Function kernel, boolean hasOffsets) {
    this(kernel, hasOffsets, Map.of());
  }

  /** Lays out the same parameters, and limits some arguments to {@code windows}, by their index. */
  public CheckParameters(
      Declaration.Function kernel, boolean hasOffsets, Map<Integer, Window> windows) {
    List<Word> layout = new ArrayList<>(List.of(new Word(Kind.RECORD_OFFSET, -1)));
    for (int i = 0; i < kernel.parameters().size(); i++) {
      if (kernel.parameters().get(i).symbol().type().type() instanceof CType.Pointer(var pointee)) {
        layout.add(new Word(Kind.ARGUMENT_SIZE, i));
        if (hasOffsets && pointee.addressSpace() != AddressSpace.LOCAL) {
          layout.add(new Word(Kind.ARGUMENT_OFFSET, i));
        }
      }
    }
    this.kernel = kernel;
    this.windows = Map.copyOf(windows);
    words = List.copyOf(layout);
  }

  /** Returns the words, in the order in which they fill the vectors. */
  public List<Word> getWords() {
    return words;
  }

  /** Returns the length of each vector parameter. The last may end with unused components. */
  public List<Integer> getVectorLengths() {
    List<Integer> lengths = new ArrayList<>();
    for (int remaining = words.size(); remaining > 0; remaining -= MAX_VECTOR_LENGTH) {
      lengths.add(Math.clamp(Integer.highestOneBit(2 * remaining - 1), 2, MAX_VECTOR_LENGTH));
    }
    return lengths;
  }

  /** Creates the declarations that follow the kernel's own parameters. */
  public List<Declaration.Variable> createDeclarations() {
    QualifiedType word = QualifiedType.of(CType.Scalar.UINT).withAddressSpace(AddressSpace.GLOBAL);
    List<Declaration.Variable> declarations = new ArrayList<>();
    declarations.add(createParameter(new CType.Pointer(word), RECORDS_NAME));
    for (int length : getVectorLengths()) {
      declarations.add(
          createParameter(
              new CType.Vector(CType.Scalar.ULONG, length),
              VECTOR_PREFIX + (declarations.size() - 1)));
    }
    return declarations;
  }

  /** Returns the accessible part of each pointer argument, in order. */
  List<Window> listWindows() {
    List<Window> all = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      if (words.get(i).kind == Kind.ARGUMENT_SIZE) {
        all.add(
            windows.getOrDefault(
                words.get(i).parameterIndex, new Window(NO_OFFSET, formatWord(i))));
      }
    }
    return all;
  }

  /** Returns the OpenCL C expression for the word at {@code index}. */
  static String formatWord(int index) {
    return VECTOR_PREFIX
        + index / MAX_VECTOR_LENGTH
        + ".s"
        + Integer.toHexString(index % MAX_VECTOR_LENGTH);
  }

  private Declaration.Variable createParameter(CType type, String name) {
    return Templates.createParameter(kernel.location(), QualifiedType.of(type), name);
  }
}
