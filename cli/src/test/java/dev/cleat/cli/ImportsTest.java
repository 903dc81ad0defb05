package dev.cleat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Context;
import dev.cleat.bits.BitMatrix;
import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Checks the dependency rules of docs/architecture.md on the compiled core and kernels. */
class ImportsTest {
  /** A reference from one class to another, by their binary names. */
  private record Dependency(String source, String target) {
    String getSourcePackage() {
      return getPackage(source);
    }

    String getTargetPackage() {
      return getPackage(target);
    }
  }

  private static final Path ROOT = Path.of(System.getProperty("cleat.root"));
  private static final String CORE_INTERNAL = "dev.cleat.internal.";
  private static final Pattern DESCRIPTOR = Pattern.compile("L([a-z]+/[\\w/$]+)[;<]");

  /** The core's internal packages. Each can use only those before it. */
  private static final List<String> CORE_LAYERS =
      List.of(
          "util",
          "types",
          "range",
          "range.launch",
          "ir",
          "ir.pass",
          "ir.codegen",
          "ir.bytecode.classfile",
          "ir.bytecode.capture",
          "ir.bytecode.value",
          "ir.bytecode",
          "ir.range",
          "fault.layout",
          "clc",
          "clc.ast",
          "clc.parse",
          "clc.preprocess",
          "clc.analysis",
          "clc.range",
          "clc.pass.bounds",
          "clc.pass",
          "driver.os",
          "driver",
          "queue",
          "fault",
          "memory",
          "transfer",
          "io",
          "image",
          "engine",
          "context",
          "buffer",
          "build",
          "launch",
          "parallel",
          "copy",
          "partition",
          "lambda",
          "replay",
          "diagnose");

  /** The immutable public types and interfaces that internal packages can use. */
  private static final Set<String> VALUE_TYPES =
      Set.of(
          "Aligned",
          "As",
          "BufferBacked",
          "BuildException",
          "CleatException",
          "Code",
          "Device$Kind",
          "Diagnostic",
          "EdgeList$Layout",
          "Finding",
          "Fn",
          "Local",
          "MemoryUse$Entry",
          "Packed",
          "Progress",
          "Range",
          "Rect",
          "Resource",
          "Sampler",
          "Step",
          "Tuning",
          "Type");

  private static ModuleReference core;
  private static ModuleReference kernels;
  private static List<Dependency> dependencies;

  @BeforeAll
  static void readModules() throws IOException, URISyntaxException {
    core = findModule(Context.class);
    kernels = findModule(BitMatrix.class);
    dependencies =
        Stream.concat(listDependencies(core).stream(), listDependencies(kernels).stream()).toList();
  }

  @Test
  void packagesFormNoCycleExceptThroughValueTypes() {
    ClassGraph packages =
        new ClassGraph(
            dependencies.stream()
                .filter(edge -> !edge.getSourcePackage().equals(edge.getTargetPackage()))
                .filter(edge -> !(isInternal(edge.source) && isValueType(edge.target)))
                .map(edge ->
                    " %s -> %s module".formatted(edge.getSourcePackage(), edge.getTargetPackage()))
                .distinct()
                .collect(Collectors.joining("\n")));
    assertThat(packages.names).contains("dev.cleat", CORE_INTERNAL + "driver", "dev.cleat.bits");
    assertThat(packages.findNodesOnCycles().stream().mapToObj(packages.names::get)).isEmpty();
  }

  @Test
  void coreLayersUseOnlyLowerLayers() {
    assertThat(core.descriptor().packages())
        .filteredOn(ImportsTest::isInternal)
        .containsExactlyInAnyOrderElementsOf(
            CORE_LAYERS.stream().map(layer -> CORE_INTERNAL + layer).toList());
    assertThat(dependencies)
        .filteredOn(
            edge -> edge.source.startsWith(CORE_INTERNAL) && edge.target.startsWith(CORE_INTERNAL))
        .isNotEmpty()
        .filteredOn(edge -> getLayerIndex(edge.target) > getLayerIndex(edge.source))
        .isEmpty();
  }

  @Test
  void modulesExportOnlyTheirApiToUsers() {
    assertThat(Stream.of(core, kernels).flatMap(module -> module.descriptor().exports().stream()))
        .filteredOn(export -> !export.isQualified())
        .map(ModuleDescriptor.Exports::source)
        .containsExactlyInAnyOrder(
            "dev.cleat",
            "dev.cleat.diagnose",
            "dev.cleat.array",
            "dev.cleat.bits",
            "dev.cleat.hash",
            "dev.cleat.split",
            "dev.cleat.tensor",
            "dev.cleat.view");
  }

  @Test
  void onlyTheDriverCallsJoclOrNativeCode() {
    String bindings = "org\\.jocl\\..*|java\\.lang\\.foreign\\.(Linker|SymbolLookup)";
    assertThat(dependencies)
        .filteredOn(edge -> edge.target.matches(bindings))
        .isNotEmpty()
        .filteredOn(edge -> !edge.source.startsWith(CORE_INTERNAL + "driver."))
        // Interop only passes JOCL's handles to and from users.
        .filteredOn(
            edge -> !(edge.source.equals("dev.cleat.Interop") && edge.target.contains(".jocl.cl_")))
        .isEmpty();
  }

  @Test
  void sourceProcessingNeedsNoDevice() {
    String frontEnd = CORE_INTERNAL + "clc.";
    assertThat(dependencies)
        .filteredOn(edge ->
            edge.source.startsWith(frontEnd)
                && !edge.target.matches(".*\\.internal\\.(util|clc|range|fault\\.layout)\\..*"))
        .isNotEmpty()
        .filteredOn(edge ->
            !edge.target.matches("(java\\.(lang|util|io|nio|math|net)|org\\.jspecify)\\..*"))
        .isEmpty();
  }

  @Test
  void onlyLaunchersImportClojure() throws IOException {
    assertThat(findSourceFiles(".java", "^import (static )?clojure\\.|\\bclojure\\.(lang|java)\\."))
        .isNotEmpty()
        .allMatch(file -> file.getName(0).toString().matches("cli|notebooks|bench"));
  }

  @Test
  void clojureUsesOnlyPublicPackages() throws IOException {
    assertThat(findSourceFiles(".clj", "dev\\.cleat\\.bits\\b")).isNotEmpty();
    assertThat(findSourceFiles(".clj", "dev\\.cleat\\.(\\w+\\.)?internal\\b")).isEmpty();
  }

  private static boolean isInternal(String name) {
    return name.contains(".internal.");
  }

  private static boolean isValueType(String className) {
    String name = className.substring(className.lastIndexOf('.') + 1);
    return !isInternal(className)
        && (VALUE_TYPES.contains(name) || VALUE_TYPES.contains(name.replaceFirst("\\$.*", "")));
  }

  private static int getLayerIndex(String className) {
    return CORE_LAYERS.indexOf(getPackage(className).substring(CORE_INTERNAL.length()));
  }

  private static String getPackage(String className) {
    return className.substring(0, className.lastIndexOf('.'));
  }

  private static ModuleReference findModule(Class<?> member) throws URISyntaxException {
    Path location = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
    return ModuleFinder.of(location).findAll().iterator().next();
  }

  /** Lists the classes that each class of a module names in its constant pool. */
  private static List<Dependency> listDependencies(ModuleReference module) throws IOException {
    List<Dependency> result = new ArrayList<>();
    try (ModuleReader reader = module.open();
        Stream<String> names = reader.list()) {
      for (String name : names.filter(entry -> entry.matches("dev/.*\\.class")).toList()) {
        ClassModel model;
        try (var in = reader.open(name).orElseThrow()) {
          model = ClassFile.of().parse(in.readAllBytes());
        }
        String source = toBinaryName(model.thisClass().asInternalName());
        // The pool also names the enclosing class of each nested class that the code uses.
        Set<String> enclosingClasses = findEnclosingClasses(model);
        for (PoolEntry entry : model.constantPool()) {
          listClassNames(entry, enclosingClasses)
              .forEach(target -> result.add(new Dependency(source, toBinaryName(target))));
        }
      }
    }
    return result.stream().distinct().toList();
  }

  private static Stream<String> listClassNames(PoolEntry entry, Set<String> enclosingClasses) {
    return switch (entry) {
      case MemberRefEntry member when !member.owner().asSymbol().isArray() ->
          Stream.of(member.owner().asInternalName());
      case ClassEntry type
          when !type.asSymbol().isArray() && !enclosingClasses.contains(type.asInternalName()) ->
          Stream.of(type.asInternalName());
      case Utf8Entry text ->
          DESCRIPTOR.matcher(text.stringValue()).results().map(match -> match.group(1));
      default -> Stream.empty();
    };
  }

  private static Set<String> findEnclosingClasses(ClassModel model) {
    return model.findAttribute(Attributes.innerClasses()).stream()
        .flatMap(attribute -> attribute.classes().stream())
        .flatMap(nested -> nested.outerClass().stream())
        .map(ClassEntry::asInternalName)
        .collect(Collectors.toSet());
  }

  private static String toBinaryName(String internalName) {
    return internalName.replace('/', '.');
  }

  /** Returns the main source files that match a regex, relative to the project's root. */
  private static List<Path> findSourceFiles(String extension, String regex) throws IOException {
    Pattern pattern = Pattern.compile(regex, Pattern.MULTILINE);
    List<Path> matches = new ArrayList<>();
    try (Stream<Path> modules = Files.list(ROOT)) {
      for (Path directory : modules.map(module -> module.resolve("src/main")).toList()) {
        try (Stream<Path> files = Files.exists(directory) ? Files.walk(directory) : Stream.of()) {
          for (Path file : files.filter(path -> path.toString().endsWith(extension)).toList()) {
            if (pattern.matcher(Files.readString(file)).find()) {
              matches.add(ROOT.relativize(file));
            }
          }
        }
      }
    }
    return matches;
  }
}
