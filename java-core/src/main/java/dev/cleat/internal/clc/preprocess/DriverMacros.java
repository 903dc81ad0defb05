package dev.cleat.internal.clc.preprocess;

import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.Lexer.Token;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The macros that the driver predefines, found with as few probes as possible. One probe, which all
 * programs share, covers the common names. A name that looks like the user's own is assumed to be
 * undefined, and {@link #formatAssertion} lets the compiler verify that.
 */
final class DriverMacros {
  private static final int MAX_PROBE_COUNT = 16;

  private static final List<String> COMMON_NAMES =
      List.of(
          """
          __OPENCL_VERSION__ __OPENCL_C_VERSION__ __ENDIAN_LITTLE__ __IMAGE_SUPPORT__
          __FAST_RELAXED_MATH__ __EMBEDDED_PROFILE__ __OPENCL_CPP_VERSION__ __cplusplus __STDC__
          __STDC_VERSION__ __clang__ __clang_major__ __clang_minor__ __GNUC__ __llvm__ _MSC_VER _WIN32
          _WIN64 __APPLE__ __MACH__ __linux__ __unix__ __CUDACC__ __CUDA_ARCH__ __HIPCC__ __NVPTX__
          __NV_CL_C_VERSION __AMD__ __AMDGCN__ __GPU__ __CPU__ __SPIR__ __SPIR64__ __SPIRV__
          __x86_64__ __i386__ __aarch64__ __arm__ __LP64__ _OPENMP __has_builtin __has_attribute
          __has_extension __has_feature __has_include __kernel __global __local __constant
          CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2 CL_VERSION_2_0 CL_VERSION_3_0
          FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF
          CHAR_BIT CHAR_MAX CHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN USHRT_MAX INT_MAX INT_MIN UINT_MAX
          LONG_MAX LONG_MIN ULONG_MAX FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON
          HALF_MAX M_E M_E_F M_PI M_PI_F M_PI_2 M_PI_4 M_1_PI M_2_PI M_SQRT2 M_SQRT1_2 M_LN2 M_LN10
          min max abs clamp printf inline restrict bool true false uint real
          cl_khr_fp64 cl_khr_fp16 cl_amd_fp64 cl_amd_printf cl_amd_media_ops cl_amd_media_ops2
          cl_khr_byte_addressable_store cl_khr_3d_image_writes cl_khr_depth_images
          cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
          cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
          cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_subgroups
          cl_khr_subgroup_ballot cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative
          cl_khr_subgroup_non_uniform_arithmetic cl_khr_integer_dot_product cl_ext_float_atomics
          cl_intel_subgroups cl_intel_printf cl_intel_required_subgroup_size cl_nv_pragma_unroll
          cl_nv_compiler_options cl_clang_storage_class_specifiers cl_khr_expect_assume
          __has_builtin(__builtin_assume) __has_builtin(__builtin_expect)
          __opencl_c_fp64 __opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes
          __opencl_c_read_write_images __opencl_c_subgroups __opencl_c_generic_address_space
          __opencl_c_program_scope_global_variables __opencl_c_work_group_collective_functions
          __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_pipes
          __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices __opencl_c_device_enqueue\
          """
              .split("\\s+", -1));

  /**
   * Reserved names, the standard's prefixes, and lower-case names, since built-in functions can be
   * macros.
   */
  private static final Pattern DRIVER_NAME =
      Pattern.compile(
          "[_a-z].*|(CLK?|FP|FLT|DBL|HALF|M|S?CHAR|ATOMIC|POCL|LLVM|CLANG)_.*|MAX_WORK_DIM");

  private static final Pattern INCLUDE_GUARD =
      Pattern.compile("(?i).*_(H|HPP|CL|CLH|INC|INCLUDED)_*");

  /** Also counts as an include guard if the program defines it without a value. */
  private static final Pattern EMPTY_INCLUDE_GUARD = Pattern.compile("[A-Z\\d_]+|" + INCLUDE_GUARD);

  private final MacroProbe probe;
  private final String options;
  private final boolean probesAllNames;
  private final Set<String> testedNames = new HashSet<>();
  private final Set<String> includeGuards = new HashSet<>();
  private final Set<String> probedInvocations = new HashSet<>();
  private final Map<String, String> expansions = new HashMap<>();
  private final Set<String> assumedUndefined = new TreeSet<>();
  private int probeCount;

  /** Finds the include guards among {@code directives}, and the names that one probe will cover. */
  DriverMacros(
      MacroProbe probe, String options, List<List<Token>> directives, boolean probesAllNames) {
    this.probesAllNames = probesAllNames;
    this.probe = probe;
    this.options = options;
    for (List<Token> directive : directives) {
      String keyword = Lexer.getDirectiveKeyword(directive);
      if (keyword.startsWith("if") || keyword.startsWith("elif")) {
        directive.stream()
            .skip(2)
            .filter(Token::isName)
            .forEach(name -> testedNames.add(name.text()));
      } else if (keyword.equals("define") && directive.size() > 2) {
        String name = directive.get(2).text();
        if ((directive.size() == 3 ? EMPTY_INCLUDE_GUARD : INCLUDE_GUARD).matcher(name).matches()) {
          includeGuards.add(name);
        }
      }
    }
    testedNames.remove("defined");
  }

  /**
   * Finds the expansion of a name, or of a query such as {@code __has_builtin(x)}, if it is
   * defined.
   */
  Optional<String> findExpansion(String invocation, Location location) {
    if (!COMMON_NAMES.contains(invocation) && !mayBeDefined(invocation)) {
      assumedUndefined.add(invocation);
      return Optional.empty();
    }
    if (!probedInvocations.contains(invocation)) {
      if (++probeCount > MAX_PROBE_COUNT) {
        throw new UnsupportedSourceException(
            "its conditions need more than " + MAX_PROBE_COUNT + " queries of the compiler",
            location);
      }
      List<String> invocations =
          COMMON_NAMES.contains(invocation) ? COMMON_NAMES : listUncommonNames(invocation);
      expansions.putAll(probe.expandMacros(options, invocations));
      probedInvocations.addAll(invocations);
    }
    return Optional.ofNullable(expansions.get(invocation));
  }

  private List<String> listUncommonNames(String invocation) {
    return Stream.concat(Stream.of(invocation), testedNames.stream().filter(this::mayBeDefined))
        .filter(name -> !COMMON_NAMES.contains(name) && !probedInvocations.contains(name))
        .distinct()
        .sorted()
        .toList();
  }

  private boolean mayBeDefined(String name) {
    return probesAllNames || (DRIVER_NAME.matcher(name).matches() && !includeGuards.contains(name));
  }

  /**
   * Returns directives that fail the build if the driver defines a name that was assumed to be
   * undefined.
   */
  String formatAssertion() {
    if (assumedUndefined.isEmpty()) {
      return "";
    }
    return assumedUndefined.stream()
        .map(name -> "defined(" + name + ")")
        .collect(
            Collectors.joining(" || ", "#if ", "\n" + BranchGuard.ERROR_DIRECTIVE + "#endif\n"));
  }
}
