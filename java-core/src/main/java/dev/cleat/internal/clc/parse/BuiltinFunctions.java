package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The result types of the built-in functions. */
@SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
final class BuiltinFunctions {
  /** Computes a result type from the types of the arguments. */
  private interface Rule {
    CType getResultType(Arguments arguments);
  }

  private record Arguments(List<Expression> expressions, Scalar sizeType) {
    CType get(int index) {
      return index < expressions.size()
          ? Types.decayArray(expressions.get(index).type())
          : CType.UNKNOWN;
    }

    /** Returns the type of a function whose parameters and result have one generic type. */
    CType getCommonType() {
      CType common = get(0);
      for (int i = 1; i < expressions.size(); i++) {
        common = Types.isSameType(common, get(i)) ? common : Types.getCommonType(common, get(i));
      }
      return common;
    }

    /** Returns the type of the value that an argument points to. */
    CType getPointee(int index) {
      CType pointee = Types.getPointee(get(index)).type();
      return pointee instanceof CType.Atomic atomic ? atomic.value() : pointee;
    }
  }

  private static final Pattern CONVERSION =
      Pattern.compile("(?:convert|as)_([a-z]+\\d*|[a-z]+_t)(?:_sat)?(?:_rt[enpz])?");
  private static final Pattern VECTOR_LOAD = Pattern.compile("vload(a?_half)?(\\d{0,2})");
  private static final Pattern VECTOR_STORE =
      Pattern.compile("vstore(a?_half)?\\d{0,2}(_rt[enpz])?");
  private static final Pattern ATOMIC =
      Pattern.compile(
          "atom(ic)?_(fetch_)?(add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor|load|exchange)(_explicit)?");
  private static final Pattern COLLECTIVE =
      Pattern.compile(
          "(intel_)?(work|sub)_group_(non_uniform_|clustered_)?(broadcast|reduce|scan|shuffle|rotate)\\w*");

  private static final Map<String, Rule> RULES = new HashMap<>();

  static {
    define(
        Arguments::getCommonType,
        """
        acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos
        cosh cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod hypot lgamma log
        log2 log10 log1p logb mad maxmag minmag nextafter pow powr remainder rint round rsqrt sin sinh
        sinpi sqrt tan tanh tanpi tgamma trunc add_sat hadd rhadd clamp clz ctz mad_hi mad_sat max min
        mul_hi rotate sub_sat popcount degrees mix radians step smoothstep sign cross normalize
        fast_normalize bitselect\
        """);
    define(
        arguments -> arguments.get(0),
        """
        fract frexp ldexp lgamma_r modf pown remquo rootn sincos bit_reverse bitfield_insert\
        """);
    define(
        arguments ->
            new Arguments(arguments.expressions().stream().limit(2).toList(), arguments.sizeType())
                .getCommonType(),
        "select");
    define(arguments -> Types.promoteInteger(arguments.getCommonType()), "mul24 mad24");
    define(arguments -> resizeInteger(arguments.getCommonType(), 1, false), "abs abs_diff");
    define(
        arguments ->
            resizeInteger(
                arguments.get(0),
                2,
                Types.getElementType(arguments.get(0)) instanceof Scalar high && high.isSigned()),
        "upsample");
    define(arguments -> ExpressionTypes.replaceElement(arguments.get(0), Scalar.INT), "ilogb");
    define(BuiltinFunctions::getNanType, "nan");
    define(
        arguments ->
            Types.getElementType(arguments.getCommonType()) instanceof Scalar scalar
                    && scalar.isFloatingPoint()
                ? scalar
                : CType.UNKNOWN,
        "dot distance length fast_distance fast_length");
    define(
        arguments -> ExpressionTypes.getTruthType(arguments.getCommonType()),
        """
        isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite isinf
        isnan isnormal isordered isunordered signbit\
        """);
    define(arguments -> getShuffleType(arguments.get(0), arguments.get(1)), "shuffle");
    define(arguments -> getShuffleType(arguments.get(0), arguments.get(2)), "shuffle2");
    define(
        Arguments::sizeType,
        """
        get_global_size get_global_id get_local_size get_enqueued_local_size get_local_id
        get_num_groups get_group_id get_global_offset get_global_linear_id get_local_linear_id
        get_image_array_size\
        """);
    define(
        _ -> Scalar.UINT,
        """
        get_work_dim get_sub_group_size get_max_sub_group_size get_num_sub_groups
        get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id get_fence
        get_pipe_num_packets get_pipe_max_packets\
        """);
    define(
        _ -> Scalar.INT,
        """
        any all printf work_group_all work_group_any sub_group_all sub_group_any sub_group_elect
        get_image_width get_image_height get_image_depth get_image_channel_data_type
        get_image_channel_order get_image_num_samples read_pipe write_pipe __builtin_clz
        __builtin_clzl __builtin_ctz __builtin_ctzl __builtin_popcount __builtin_popcountl
        __builtin_ffs __builtin_constant_p\
        """);
    define(_ -> Scalar.LONG, "__builtin_expect");
    define(
        _ -> Scalar.BOOL,
        """
        atomic_compare_exchange_strong atomic_compare_exchange_strong_explicit
        atomic_compare_exchange_weak atomic_compare_exchange_weak_explicit atomic_flag_test_and_set
        atomic_flag_test_and_set_explicit is_valid_reserve_id\
        """);
    define(
        _ -> Scalar.VOID,
        """
        barrier work_group_barrier sub_group_barrier mem_fence read_mem_fence write_mem_fence
        atomic_work_item_fence wait_group_events prefetch atomic_init atomic_store
        atomic_store_explicit atomic_flag_clear atomic_flag_clear_explicit write_imagef write_imagei
        write_imageui write_imageh commit_read_pipe commit_write_pipe work_group_commit_read_pipe
        work_group_commit_write_pipe __builtin_assume __builtin_unreachable __builtin_trap
        __builtin_prefetch\
        """);
    define(_ -> new CType.Opaque("event_t"), "async_work_group_copy async_work_group_strided_copy");
    define(
        _ -> new CType.Opaque("reserve_id_t"),
        """
        reserve_read_pipe reserve_write_pipe work_group_reserve_read_pipe work_group_reserve_write_pipe\
        """);
    define(
        arguments ->
            isImage(arguments.get(0), "depth") ? Scalar.FLOAT : new CType.Vector(Scalar.FLOAT, 4),
        "read_imagef");
    define(_ -> new CType.Vector(Scalar.INT, 4), "read_imagei");
    define(_ -> new CType.Vector(Scalar.UINT, 4), "read_imageui sub_group_ballot");
    define(_ -> new CType.Vector(Scalar.HALF, 4), "read_imageh");
    define(
        arguments -> new CType.Vector(Scalar.INT, isImage(arguments.get(0), "3d") ? 4 : 2),
        "get_image_dim");
    for (AddressSpace space :
        List.of(AddressSpace.GLOBAL, AddressSpace.LOCAL, AddressSpace.PRIVATE)) {
      define(
          arguments ->
              new CType.Pointer(Types.getPointee(arguments.get(0)).withAddressSpace(space)),
          "to_" + space.name().toLowerCase(Locale.ROOT));
    }
    for (String name :
        "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan".split(" ", -1)) {
      define(
          arguments -> ExpressionTypes.replaceElement(arguments.get(0), Scalar.FLOAT),
          "half_" + name);
      // Some drivers add overloads for double.
      define(
          arguments ->
              Types.getElementType(arguments.get(0)) == Scalar.DOUBLE
                  ? CType.UNKNOWN
                  : ExpressionTypes.replaceElement(arguments.get(0), Scalar.FLOAT),
          "native_" + name);
    }
  }

  private BuiltinFunctions() {}

  private static void define(Rule rule, String names) {
    names
        .lines()
        .forEach(line -> List.of(line.split(" ", -1)).forEach(name -> RULES.put(name, rule)));
  }

  static boolean isBuiltin(String name) {
    return findRule(name) != null;
  }

  /** Returns the result type of a call, which is unknown for a function of the driver's own. */
  static CType getResultType(String name, List<Expression> arguments, Scalar sizeType) {
    Rule rule = findRule(name);
    return rule == null ? CType.UNKNOWN : rule.getResultType(new Arguments(arguments, sizeType));
  }

  private static @Nullable Rule findRule(String name) {
    Rule rule = RULES.get(name);
    if (rule != null) {
      return rule;
    }
    Matcher conversion = CONVERSION.matcher(name);
    if (conversion.matches()) {
      return arguments ->
          BuiltinTypes.find(conversion.group(1), arguments.sizeType()) instanceof QualifiedType type
              ? type.type()
              : CType.UNKNOWN;
    }
    Matcher load = VECTOR_LOAD.matcher(name);
    if (load.matches()) {
      return arguments -> {
        CType element = load.group(1) == null ? arguments.getPointee(1) : Scalar.FLOAT;
        return element instanceof Scalar scalar
                && BuiltinTypes.find(scalar.getKeyword() + load.group(2)) instanceof CType type
            ? type
            : CType.UNKNOWN;
      };
    }
    if (VECTOR_STORE.matcher(name).matches()) {
      return _ -> Scalar.VOID;
    }
    if (ATOMIC.matcher(name).matches()) {
      return arguments -> arguments.getPointee(0);
    }
    // Small integers are promoted unless the driver has an extension for them.
    return COLLECTIVE.matcher(name).matches()
        ? arguments ->
            Types.promoteInteger(arguments.get(0)).equals(arguments.get(0))
                ? arguments.get(0)
                : CType.UNKNOWN
        : null;
  }

  private static CType resizeInteger(CType type, int factor, boolean isSigned) {
    return Types.getElementType(type) instanceof Scalar element && element.isInteger()
        ? ExpressionTypes.replaceElement(
            type, Scalar.getInteger(element.getSize() * factor, isSigned))
        : CType.UNKNOWN;
  }

  private static CType getNanType(Arguments arguments) {
    return switch (Types.getElementType(arguments.get(0))) {
      case Scalar.USHORT -> ExpressionTypes.replaceElement(arguments.get(0), Scalar.HALF);
      case Scalar.UINT -> ExpressionTypes.replaceElement(arguments.get(0), Scalar.FLOAT);
      case Scalar.ULONG -> ExpressionTypes.replaceElement(arguments.get(0), Scalar.DOUBLE);
      default -> CType.UNKNOWN;
    };
  }

  private static CType getShuffleType(CType input, CType mask) {
    return input instanceof CType.Vector vector
        ? ExpressionTypes.replaceElement(mask, vector.element())
        : CType.UNKNOWN;
  }

  private static boolean isImage(CType type, String namePart) {
    return type instanceof CType.Image image && image.name().contains(namePart);
  }
}
