package dev.cleat.hash;

import dev.cleat.Buffer;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.kernels.internal.sha256.Sha256TestBase;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Calls the functions of sha256.h from a user's kernel. */
class Sha256HeaderTest extends Sha256TestBase {
  private static final String SOURCE =
      """
      #include "dev/cleat/hash/sha256.h"
      kernel void hash_variants(global const uchar* data, global const int* offsets, global uchar* out) {
        size_t i = get_global_id(0);
        global const uchar* message = data + offsets[i];
        uint length = offsets[i + 1] - offsets[i];
        uchar copy[130];
        for (uint j = 0; j < length; j++) copy[j] = message[j];
        uint8 digest = sha256_global(message, length);
        sha256_store(digest, out + 1 + 96 * i);
        sha256_store(sha256_private(copy, length), out + 33 + 96 * i);
        sha256_store(sha256_again(digest), out + 65 + 96 * i);
      }\
      """;

  @Tag("small")
  @Test
  void globalPrivateAndRepeatedHashesMatch() {
    openContext();
    List<byte[]> messages =
        generateMessages(IntStream.of(0, 1, 3, 32, 55, 56, 63, 64, 65, 119, 120, 129));
    Buffer<byte[]> out = cl.buffer(Type.UCHAR, 1 + 96L * messages.size());
    cl.kernel(SOURCE)
        .run(
            Range.of(messages.size()).local(1),
            uploadPacked(messages, 0),
            cl.buffer(computeOffsets(messages)),
            out);
    assertDigests(
        out.slice(1, out.length()).read(),
        messages.stream().flatMap(m -> List.of(m, m, hashWithJdk(m)).stream()).toList());
  }
}
