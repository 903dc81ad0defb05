package dev.cleat.notebook;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Label;
import java.lang.classfile.MethodBuilder;
import java.lang.classfile.MethodElement;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DynamicCallSiteDesc;
import java.util.HashSet;
import java.util.Set;

/**
 * Rewrites a class file to insert checkpoints, the calls at which a {@link StopRequest} can throw.
 * There is one at each method entry and before each backward branch.
 *
 * <p>A checkpoint changes neither the operand stack nor the locals, so each method's stack map is
 * copied. Recomputing it would require the supertypes of classes that are not loaded yet.
 */
final class CheckpointInserter {
  private static final ClassFile CLASS_FILE =
      ClassFile.of(
          ClassFile.StackMapsOption.DROP_STACK_MAPS,
          // Clojure emits debug entries for unused locals, which the recomputed max_locals omits.
          ClassFile.DebugElementsOption.DROP_DEBUG,
          // A widened jump would need a frame that the stack map lacks.
          ClassFile.ShortJumpsOption.FAIL_ON_SHORT_JUMPS);

  private static final DynamicCallSiteDesc CHECKPOINT =
      DynamicCallSiteDesc.of(
          ConstantDescs.ofCallsiteBootstrap(
              ClassDesc.of(StopRequest.class.getName()), "bootstrap", ConstantDescs.CD_CallSite),
          "checkpoint",
          ConstantDescs.MTD_void);

  private CheckpointInserter() {}

  /**
   * Returns the instrumented class, or {@code classFile} if a method would exceed the limit on
   * branch offsets or on code size.
   */
  static byte[] insertCheckpoints(byte[] classFile) {
    try {
      return CLASS_FILE.transformClass(
          CLASS_FILE.parse(classFile),
          ClassTransform.transformingMethods(CheckpointInserter::transformMethodElement));
    } catch (IllegalArgumentException _) {
      return classFile;
    }
  }

  private static void transformMethodElement(MethodBuilder method, MethodElement element) {
    if (element instanceof CodeModel code) {
      method.withCode(builder -> transformCode(builder, code));
    } else {
      method.with(element);
    }
  }

  private static void transformCode(CodeBuilder builder, CodeModel code) {
    // The entry checkpoint covers recursion, and library loops that call back into the cell.
    if (!code.parent().orElseThrow().methodName().stringValue().startsWith("<")) {
      builder.invokedynamic(CHECKPOINT);
    }
    Set<Label> precedingLabels = new HashSet<>();
    for (CodeElement element : code) {
      if (element instanceof LabelTarget target) {
        precedingLabels.add(target.label());
      } else if (element instanceof BranchInstruction jump
          && precedingLabels.contains(jump.target())) {
        builder.invokedynamic(CHECKPOINT);
      }
      builder.with(element);
    }
    code.findAttribute(Attributes.stackMapTable())
        .ifPresent(map -> builder.with(StackMapTableAttribute.of(map.entries())));
  }
}
