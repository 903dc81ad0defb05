package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.KernelLaunches;
import dev.cleat.kernels.internal.sha256.Sha256Config.Variant;

/** Builds and launches the kernels. A hashing launch writes one digest for each message. */
final class Sha256Kernels {
  /** The constants of a specialized GPU kernel. All addresses are multiples of the alignment. */
  private record RecordFormat(long recordBytes, long alignment, MessagePrefix prefix) {}

  /** The longs with which check_offsets.cl describes a long message: index, start and end. */
  static final int LONG_MESSAGE_FIELD_COUNT = 3;

  private static final int GPU_GROUP_SIZE = 256;
  private static final int BLOCK_BYTES = 64;
  private static final int MAX_LOAD_BYTES = 16;

  /** In longer records, padding is too small a part of the work to specialize a kernel for. */
  private static final int MAX_SPECIALIZED_RECORD_BYTES = 128;

  /** Less work is not worth waking another CPU core. */
  private static final long MIN_BYTES_PER_CPU_WORK_ITEM = 128 << 10;

  private static final long MAX_WORK_ITEMS_PER_CORE = 8;

  /** A further work-item on the same core needs this many messages to keep its lanes busy. */
  private static final long MIN_MESSAGES_PER_CPU_WORK_ITEM = 512;

  private Sha256Kernels() {}

  /** Fills {@code digests} from the consecutive records at the start of {@code data}. */
  static void hashRecords(
      Buffer<?> data, long recordBytes, MessagePrefix prefix, Buffer<byte[]> digests) {
    Context context = digests.context();
    Sha256Config config = Sha256Config.of(context);
    long count = Digests.getCount(digests);
    Buffer.Placement input = data.reinterpret(Type.UCHAR).placement();
    Buffer.Placement output = digests.placement();
    long alignment = Long.lowestOneBit(input.offset() | recordBytes | MAX_LOAD_BYTES);
    Kernel kernel =
        !config.variant().isForCpu()
                && recordBytes <= MAX_SPECIALIZED_RECORD_BYTES
                && count >= config.minSpecializedCount()
            ? getSpecializedKernel(
                context, new RecordFormat(recordBytes, toLoadAlignment(alignment), prefix))
            : getGenericKernel(context, "hash_records");
    kernel.run(
        createRange(context, count, count * recordBytes),
        input,
        input.offset(),
        recordBytes,
        alignment,
        count,
        prefix.kernelArgument,
        output,
        output.offset());
  }

  /**
   * Fills {@code digests} from the messages that start with {@code firstMessage}.
   *
   * @param offsets checked offsets, in a buffer whose placement has offset 0
   * @param maxMessageBytes a longer message is hashed as if it were empty, and left to the host
   */
  static void hashRagged(
      Buffer<?> data,
      Buffer<?> offsets,
      long firstMessage,
      long maxMessageBytes,
      MessagePrefix prefix,
      Buffer<byte[]> digests) {
    Context context = digests.context();
    long count = Digests.getCount(digests);
    Buffer.Placement input = data.reinterpret(Type.UCHAR).placement();
    Buffer.Placement output = digests.placement();
    getGenericKernel(context, "hash_ragged")
        .run(
            createRange(context, count, data.bytes()),
            input,
            input.offset(),
            offsets,
            encodeOffsetType(offsets),
            firstMessage,
            maxMessageBytes,
            count,
            prefix.kernelArgument,
            output,
            output.offset());
  }

  /** Launches check_offsets.cl, which describes the layout of {@code report}. */
  static void checkOffsets(
      Buffer<?> offsets, long dataBytes, long longMessageBytes, Buffer<long[]> report) {
    Context context = offsets.context();
    long count = offsets.length() - 1;
    Range range = createRange(context, count, 0);
    String fileName = "check_offsets.cl";
    KernelLaunches.getKernel(
            context,
            fileName,
            () -> Source.resource(Sha256Kernels.class, fileName),
            "check_offsets")
        .run(
            range,
            offsets,
            encodeOffsetType(offsets),
            count,
            Math.ceilDiv(count, range.count()),
            dataBytes,
            longMessageBytes,
            report,
            report.length() / LONG_MESSAGE_FIELD_COUNT);
  }

  /** Rounds an alignment down to one that {@code sha256_load_block} distinguishes: 1, 4 or 16. */
  private static long toLoadAlignment(long alignment) {
    return alignment < 4 ? 1 : alignment == 8 ? 4 : alignment;
  }

  /** Returns the {@code offset_type} of offsets.h. */
  private static int encodeOffsetType(Buffer<?> offsets) {
    return offsets.type().equals(Type.INT) ? -Integer.BYTES : offsets.type().bytes();
  }

  private static Range createRange(Context context, long messageCount, long dataBytes) {
    if (!Sha256Config.of(context).variant().isForCpu()) {
      return KernelLaunches.createRange(Math.ceilDiv(messageCount, GPU_GROUP_SIZE), GPU_GROUP_SIZE);
    }
    long coreCount = context.device().computeUnits();
    long workItemsPerCore =
        Math.clamp(
            messageCount / MIN_MESSAGES_PER_CPU_WORK_ITEM / coreCount, 1, MAX_WORK_ITEMS_PER_CORE);
    long paddedBytes = dataBytes + messageCount * BLOCK_BYTES;
    return KernelLaunches.createRange(
        Math.min(
            coreCount * workItemsPerCore, Math.ceilDiv(paddedBytes, MIN_BYTES_PER_CPU_WORK_ITEM)),
        1);
  }

  private static Kernel getGenericKernel(Context context, String kernelName) {
    return KernelLaunches.getKernel(
        context, Sha256Kernels.class, () -> createSource(context), kernelName);
  }

  private static Kernel getSpecializedKernel(Context context, RecordFormat format) {
    return KernelLaunches.getKernel(
        context,
        format,
        () ->
            createSource(context)
                .define("RECORD_LENGTH", (int) format.recordBytes())
                .define("RECORD_ALIGNMENT", (int) format.alignment())
                .define("RECORD_PREFIX", format.prefix().kernelArgument),
        "hash_records");
  }

  private static Source createSource(Context context) {
    Variant variant = Sha256Config.of(context).variant();
    return switch (variant) {
      case CPU_SIMD -> Source.resource(Sha256Kernels.class, "sha256_cpu_simd.cl");
      case CPU_SHA_NI -> Source.resource(Sha256Kernels.class, "sha256_cpu_sha_ni.cl");
      case GPU, GPU_PTX ->
          Source.resource(Sha256Kernels.class, "sha256_gpu.cl")
              .define("GROUP_SIZE", GPU_GROUP_SIZE)
              .define("USE_PTX", variant == Variant.GPU_PTX ? 1 : 0);
    };
  }
}
