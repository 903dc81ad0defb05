package dev.cleat.internal.ir.codegen;

/**
 * What the launcher passes for one parameter of a generated kernel.
 *
 * @param role the meaning of the parameter
 * @param index the index in {@code IrFunction.parameters}, or the dimension of a range end
 */
public record KernelArgument(Role role, int index) {
  /** The meaning of a kernel parameter. */
  public enum Role {
    /** The value of a scalar. A bool is passed as a uchar. */
    VALUE,
    /** The memory of a global or local array. */
    POINTER,
    /** The offset of a global array in bytes, as a long. */
    BYTE_OFFSET,
    /** The element count of an array, as a long. */
    LENGTH,
    /** The exclusive upper bound of the global IDs that were requested, as a long. */
    RANGE_END
  }
}
