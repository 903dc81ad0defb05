package dev.cleat.kernels.internal.sha256;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.X86Feature;
import dev.cleat.kernels.internal.sha256.Sha256Config.Variant;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** Gives a test a scope in a context with a chosen config, seeded input, and reference digests. */
public abstract class Sha256TestBase {
  private static final Map<Sha256Config, Context> CONTEXTS = new HashMap<>();
  private static final Context PROBE_CONTEXT = Context.open();

  protected final SplittableRandom random = new SplittableRandom(256);
  protected Context cl;
  private Scope scope;
  private long originalMemoryLimit;

  /** Uses the default config of the device. */
  protected void openContext() {
    openContext(Sha256Config.of(Sha256Config.selectVariant(PROBE_CONTEXT)));
  }

  /** Uses a variant, and never moves a message from a buffer to the host. */
  void openContext(Variant variant) {
    openContext(new Sha256Config(variant, Long.MAX_VALUE, Long.MAX_VALUE));
  }

  void openContext(Sha256Config config) {
    DeviceCapabilities device = DeviceCapabilities.detect(Device.preferred());
    assumeFalse(config.variant() == Variant.CPU_SIMD && device.isGpu(), "The variant is for CPUs.");
    assumeTrue(
        config.variant() != Variant.GPU_PTX || device.hasInlinePtx(), "The variant is for NVIDIA.");
    assumeTrue(
        config.variant() != Variant.CPU_SHA_NI || X86Feature.SHA.isSupported(PROBE_CONTEXT),
        "The variant needs SHA-NI.");
    cl = CONTEXTS.computeIfAbsent(config, _ -> Context.open());
    cl.cached(Sha256Config.class, () -> config);
    originalMemoryLimit = cl.memory().limit();
    scope = cl.scope();
  }

  @AfterEach
  protected void closeScope() {
    if (scope != null) {
      scope.close();
      cl.memory().limit(originalMemoryLimit);
      cl.finish();
    }
  }

  protected byte[] generateBytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  protected List<byte[]> generateMessages(IntStream lengths) {
    return lengths.mapToObj(this::generateBytes).toList();
  }

  /** Returns the concatenated messages, at a byte offset in a buffer that ends with them. */
  protected Buffer<byte[]> uploadPacked(List<byte[]> messages, int byteOffset) {
    byte[] all = concatenate(messages);
    Buffer<byte[]> whole =
        cl.buffer(Type.UCHAR, concatenate(List.of(generateBytes(byteOffset), all)));
    return whole.slice(byteOffset, whole.length()).slice(0, all.length);
  }

  protected Messages uploadRagged(List<byte[]> messages, int byteOffset) {
    return Messages.between(
        uploadPacked(messages, byteOffset), cl.buffer(computeOffsets(messages)));
  }

  protected static int[] computeOffsets(List<byte[]> messages) {
    int[] offsets = new int[messages.size() + 1];
    Arrays.setAll(offsets, i -> i == 0 ? 0 : offsets[i - 1] + messages.get(i - 1).length);
    return offsets;
  }

  protected static byte[] concatenate(List<byte[]> parts) {
    int[] offsets = computeOffsets(parts);
    byte[] all = new byte[offsets[parts.size()]];
    for (int i = 0; i < parts.size(); i++) {
      System.arraycopy(parts.get(i), 0, all, offsets[i], parts.get(i).length);
    }
    return all;
  }

  protected static byte[] hashWithJdk(byte[]... parts) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(concatenate(List.of(parts)));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  /** The Merkle tree hash, as RFC 6962 defines it in section 2.1. */
  protected static byte[] computeTreeHash(List<byte[]> leaves) {
    int n = leaves.size();
    if (n <= 1) {
      return n == 0 ? hashWithJdk() : hashWithJdk(new byte[] {0}, leaves.get(0));
    }
    int k = Integer.highestOneBit(n - 1);
    return hashWithJdk(
        new byte[] {1},
        computeTreeHash(leaves.subList(0, k)),
        computeTreeHash(leaves.subList(k, n)));
  }

  protected static void assertDigests(Messages actual, List<byte[]> messages) {
    try (Buffer<byte[]> digests = Sha256.digests(actual)) {
      assertDigests(digests.read(), messages);
      // The next result may reuse this memory, where stale digests could hide a missing write.
      digests.fill(0);
    }
  }

  protected static void assertDigests(byte[] digests, List<byte[]> messages) {
    assertThat(digests.length).isEqualTo(Sha256.BYTES * messages.size());
    int mismatchIndex =
        Arrays.mismatch(digests, concatenate(messages.stream().map(m -> hashWithJdk(m)).toList()));
    assertThat(mismatchIndex)
        .withFailMessage(() ->
            "Digest %d of %d, of %d bytes, is wrong."
                .formatted(
                    mismatchIndex / 32, messages.size(), messages.get(mismatchIndex / 32).length))
        .isNegative();
  }

  protected static void assertRoot(Messages actual, List<byte[]> leaves) {
    assertThat(Sha256.hex(Sha256.merkleRoot(actual)))
        .as("the root of %d leaves", leaves.size())
        .containsExactly(HexFormat.of().formatHex(computeTreeHash(leaves)));
  }
}
