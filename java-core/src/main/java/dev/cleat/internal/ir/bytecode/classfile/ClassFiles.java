package dev.cleat.internal.ir.bytecode.classfile;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Loads the classes and the bytecode that one compilation needs. */
public final class ClassFiles {
  private record Declaration(Class<?> owner, MethodModel method) {}

  private record Signature(Class<?> owner, String name, MethodTypeDesc type) {}

  /** JShell's package, whose classes it redefines in place when a snippet changes. */
  private static final String JSHELL_PACKAGE = "REPL";

  private static final ClassFile PARSER = ClassFile.of();

  private static final ClassValue<byte[]> CACHED_BYTES =
      new ClassValue<>() {
        @Override
        protected byte[] computeValue(Class<?> type) {
          return readBytes(type);
        }
      };

  private final Map<Class<?>, ClassModel> models = new HashMap<>();
  private final Map<Signature, MethodCode> methods = new HashMap<>();
  private final List<BooleanSupplier> redefinitionTests = new ArrayList<>();

  /** Resolves a class as code of {@code referrer} would, without initializing it. */
  public static Class<?> loadClass(ClassDesc descriptor, Class<?> referrer) {
    if (descriptor.isArray()) {
      return loadClass(descriptor.componentType(), referrer).arrayType();
    }
    if (descriptor.isPrimitive()) {
      return Class.forPrimitiveName(descriptor.displayName());
    }
    String text = descriptor.descriptorString();
    String name = text.substring(1, text.length() - 1).replace('/', '.');
    try {
      return Class.forName(name, false, referrer.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      throw new UnsupportedCodeException("uses " + name + ", which cannot be loaded: " + e);
    }
  }

  /** Returns the descriptor of a method. */
  public static MethodTypeDesc describe(Class<?> resultType, Class<?>... parameterTypes) {
    return MethodTypeDesc.ofDescriptor(
        MethodType.methodType(resultType, parameterTypes).descriptorString());
  }

  /** Returns the code of a method. */
  public MethodCode resolveMethod(Method method) {
    return resolveMethod(
        method.getDeclaringClass(),
        method.getName(),
        describe(method.getReturnType(), method.getParameterTypes()));
  }

  /** Returns the code that a static or special call of a method of {@code type} runs. */
  public MethodCode resolveMethod(Class<?> type, String name, MethodTypeDesc methodType) {
    return methods.computeIfAbsent(
        new Signature(type, name, methodType),
        signature -> parseMethod(findDeclaration(type, signature), signature));
  }

  /**
   * Returns the code that a virtual call of a method of {@code type} runs on an instance of {@code
   * receiverClass}.
   */
  public MethodCode selectMethod(
      Class<?> receiverClass, Class<?> type, String name, MethodTypeDesc methodType) {
    Signature signature = new Signature(type, name, methodType);
    Declaration resolved = findDeclaration(type, signature);
    if (resolved != null && resolved.method.flags().has(AccessFlag.PRIVATE)) {
      return resolveMethod(resolved.owner, name, methodType);
    }
    Class<?> start = receiverClass;
    while (resolved != null && !canOverride(start, resolved)) {
      start = start.getSuperclass();
    }
    return resolveMethod(start, name, methodType);
  }

  /** Returns tests that are true once a class that this compilation has read is redefined. */
  public List<BooleanSupplier> getRedefinitionTests() {
    return List.copyOf(redefinitionTests);
  }

  private ClassModel getModel(Class<?> type) {
    return models.computeIfAbsent(type, this::parseClass);
  }

  private static boolean canOverride(Class<?> type, Declaration declaration) {
    Class<?> owner = declaration.owner;
    if (type == owner
        || declaration.method.flags().has(AccessFlag.PUBLIC)
        || declaration.method.flags().has(AccessFlag.PROTECTED)) {
      return true;
    }
    return type.getPackageName().equals(owner.getPackageName());
  }

  private static MethodCode parseMethod(@Nullable Declaration declaration, Signature signature) {
    CodeModel code = declaration == null ? null : declaration.method.code().orElse(null);
    if (declaration == null || code == null) {
      throw new UnsupportedCodeException(
          "calls %s.%s, which has no bytecode"
              .formatted(signature.owner.getName(), signature.name));
    }
    return new MethodCode(declaration.owner, declaration.method, code);
  }

  /** Searches the superclasses, and then the interfaces for the most specific declaration. */
  private @Nullable Declaration findDeclaration(Class<?> type, Signature signature) {
    List<Class<?>> interfaces = new ArrayList<>();
    for (Class<?> current = type; current != null; current = current.getSuperclass()) {
      Declaration declared = findDeclaredMethod(current, signature);
      if (declared != null) {
        return declared;
      }
      interfaces.addAll(List.of(current.getInterfaces()));
    }
    Declaration selected = null;
    for (int i = 0; i < interfaces.size(); i++) {
      Class<?> candidate = interfaces.get(i);
      Arrays.stream(candidate.getInterfaces())
          .filter(parent -> !interfaces.contains(parent))
          .forEach(interfaces::add);
      Declaration declared = findDeclaredMethod(candidate, signature);
      if (declared != null
          && !declared.method.flags().has(AccessFlag.STATIC)
          && !declared.method.flags().has(AccessFlag.PRIVATE)
          && (selected == null || selected.owner.isAssignableFrom(candidate))) {
        selected = declared;
      }
    }
    return selected;
  }

  private @Nullable Declaration findDeclaredMethod(Class<?> type, Signature signature) {
    // A lambda's class has no class file, and inherits all but its functional method.
    if (type.isHidden()) {
      return null;
    }
    for (MethodModel method : getModel(type).methods()) {
      if (method.methodName().equalsString(signature.name)
          && method.methodTypeSymbol().equals(signature.type)) {
        return new Declaration(type, method);
      }
    }
    return null;
  }

  private ClassModel parseClass(Class<?> type) {
    if (!type.getPackageName().equals(JSHELL_PACKAGE)) {
      return PARSER.parse(CACHED_BYTES.get(type));
    }
    byte[] bytes = readBytes(type);
    redefinitionTests.add(() -> !Arrays.equals(bytes, readBytes(type)));
    return PARSER.parse(bytes);
  }

  private static byte[] readBytes(Class<?> type) {
    String resource = "/" + type.getName().replace('.', '/') + ".class";
    try (InputStream stream = type.getResourceAsStream(resource)) {
      if (stream == null) {
        throw new UnsupportedCodeException(
            "uses %s, whose class loader provides no class file".formatted(type.getName()));
      }
      return stream.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the class file " + resource + ".", e);
    }
  }
}
