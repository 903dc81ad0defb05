package dev.cleat.kernels.internal.sha256;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import dev.cleat.kernels.internal.sha256.Sha256Config.Variant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks every kernel variant against the JDK and published test vectors. */
class Sha256VariantsTest extends Sha256TestBase {
  @Tag("small")
  @ParameterizedTest
  @EnumSource
  void noKernelReadsPastTheEndOfItsData(Variant variant) {
    openContext(variant);
    for (int length : new int[] {1, 32, 61, 70}) {
      List<byte[]> records = generateRecords(3, length);
      assertDigests(Messages.records(uploadPacked(records, length % 4), length), records);
    }
    List<byte[]> mixedLengths = generateMessages(IntStream.range(0, 19).map(i -> i * 37 % 131));
    assertDigests(uploadRagged(mixedLengths, 0), mixedLengths);
    assertRoot(uploadRagged(mixedLengths.subList(1, 4), 0), mixedLengths.subList(1, 4));
  }

  @ParameterizedTest
  @EnumSource
  void digestsMatchFips180TestVectors(Variant variant) {
    openContext(variant);
    List<byte[]> texts =
        Stream.of(
                "abc",
                "",
                "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
                "a".repeat(1_000_000))
            .map(text -> text.getBytes(US_ASCII))
            .toList();
    assertThat(Sha256.hex(Sha256.digests(uploadRagged(texts, 0))))
        .containsExactly(
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
            "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
  }

  @ParameterizedTest
  @EnumSource
  void recordsOfEveryLengthUpTo300MatchAtEveryAlignment(Variant variant) {
    openContext(variant);
    for (int length = 1; length <= 300; length++) {
      List<byte[]> records = generateRecords(17 + length % 5, length);
      // The records of an odd length pass through all alignments by themselves.
      for (int byteOffset = 0;
          byteOffset < Math.min(16, Integer.lowestOneBit(length));
          byteOffset++) {
        assertDigests(Messages.records(uploadPacked(records, byteOffset), length), records);
      }
      assertRoot(Messages.records(uploadPacked(records, 0), length), records);
    }
  }

  @ParameterizedTest
  @EnumSource
  void raggedMessagesOfEveryLengthUpTo300MatchAtEveryAlignment(Variant variant) {
    openContext(variant);
    List<byte[]> messages = generateMessages(IntStream.rangeClosed(0, 300).map(i -> i * 100 % 301));
    for (int byteOffset = 0; byteOffset < 16; byteOffset++) {
      assertDigests(uploadRagged(messages, byteOffset), messages);
      assertRoot(uploadRagged(messages, byteOffset), messages);
    }
    assertDigests(Messages.of(cl, messages), messages);
  }

  @ParameterizedTest
  @EnumSource(names = {"GPU", "GPU_PTX"})
  void kernelsSpecializedForRecordLengthMatch(Variant variant) {
    openContext(new Sha256Config(variant, 1, Long.MAX_VALUE));
    for (int[] lengthAndOffset : new int[][] {{32, 0}, {60, 4}, {55, 3}}) {
      List<byte[]> records = generateRecords(259, lengthAndOffset[0]);
      assertDigests(
          Messages.records(uploadPacked(records, lengthAndOffset[1]), lengthAndOffset[0]), records);
    }
    List<byte[]> leaves = generateRecords(259, 32);
    assertRoot(Messages.records(uploadPacked(leaves, 16), 32), leaves);
  }

  @ParameterizedTest
  @EnumSource
  void partitionsCoverAllMessages(Variant variant) {
    openContext(variant);
    List<byte[]> records = generateRecords(20_011, 20);
    assertDigests(Messages.records(uploadPacked(records, 0), 20), records);
    List<byte[]> mixedLengths =
        generateMessages(
            IntStream.range(0, 20_011).map(i -> i % 5003 == 7 ? 200_000 + i : i % 3 * (i % 70)));
    assertDigests(uploadRagged(mixedLengths, 1), mixedLengths);
  }

  @ParameterizedTest
  @EnumSource
  void longMessagesMatchOnTheDevice(Variant variant) {
    openContext(variant);
    List<byte[]> records = generateRecords(3, 100_003);
    assertDigests(Messages.records(uploadPacked(records, 2), 100_003), records);
  }

  @ParameterizedTest
  @EnumSource
  void longMessagesAmongShortOnesMatchOnTheHost(Variant variant) {
    openContext(Sha256Config.of(variant));
    List<byte[]> messages =
        generateMessages(IntStream.of(600_001, 3, 0, 5000, 600_001, 900_000, 64, 5000, 700_000));
    assertDigests(uploadRagged(messages, 3), messages);
    assertRoot(uploadRagged(messages, 3), messages);
    assertDigests(Messages.of(cl, messages), messages);
    assertRoot(Messages.of(cl, messages), messages);
    List<byte[]> records = generateRecords(3, 300_001);
    assertDigests(Messages.records(uploadPacked(records, 1), 300_001), records);
    assertDigests(Messages.whole(uploadPacked(records, 1)), List.of(concatenate(records)));
  }

  @ParameterizedTest
  @EnumSource
  void acceptsNoMessagesAndEmptyMessages(Variant variant) {
    openContext(variant);
    for (List<byte[]> messages :
        List.of(generateRecords(0, 0), generateRecords(1, 0), generateRecords(40, 0))) {
      assertDigests(Messages.of(cl, messages), messages);
      assertDigests(uploadRagged(messages, 5), messages);
      assertRoot(uploadRagged(messages, 0), messages);
    }
    assertDigests(Messages.records(uploadPacked(List.of(), 0), 7), List.of());
    assertDigests(Messages.whole(uploadPacked(List.of(), 3)), generateRecords(1, 0));
  }

  @ParameterizedTest
  @EnumSource
  @Tag("huge")
  void offsetsMayExceedFourGibibytes(Variant variant) {
    openContext(variant);
    long fourGibibytes = 1L << 32;
    assumeTrue(
        cl.device().maxAllocation() > fourGibibytes + 1024, "The device has no buffer that large.");
    List<byte[]> messages = generateMessages(IntStream.of(5, 130, 0, 64));
    Buffer<byte[]> data =
        cl.uninitialized(Type.UCHAR, fourGibibytes + 1024)
            .write(fourGibibytes - 100, concatenate(messages));
    long[] offsets =
        Arrays.stream(computeOffsets(messages))
            .mapToLong(offset -> fourGibibytes - 100 + offset)
            .toArray();
    assertDigests(Messages.between(data, cl.buffer(offsets)), messages);
  }

  /** The leaves and roots are those of Certificate Transparency's reference tests. */
  @ParameterizedTest
  @EnumSource
  void merkleRootsMatchPublishedTestVectors(Variant variant) {
    openContext(variant);
    List<byte[]> leaves =
        Stream.of(
                "",
                "00",
                "10",
                "2021",
                "3031",
                "40414243",
                "5051525354555657",
                "606162636465666768696a6b6c6d6e6f")
            .map(HexFormat.of()::parseHex)
            .toList();
    assertThat(IntStream.rangeClosed(0, leaves.size()))
        .flatMap(n -> Sha256.hex(Sha256.merkleRoot(Messages.of(cl, leaves.subList(0, n)))))
        .containsExactly(
            "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
            "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d",
            "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
            "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
            "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
            "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4",
            "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef",
            "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c",
            "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328");
  }

  @ParameterizedTest
  @EnumSource
  void treesOfAnySizeFollowTheRfc(Variant variant) {
    openContext(variant);
    for (int count : new int[] {63, 64, 65, 127, 128, 129, 1023, 1025, 4096, 10_007}) {
      List<byte[]> leaves = generateRecords(count, 32);
      assertRoot(Messages.records(uploadPacked(leaves, 0), 32), leaves);
    }
  }

  private List<byte[]> generateRecords(int count, int length) {
    return generateMessages(IntStream.range(0, count).map(i -> length));
  }
}
