package dev.cleat.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkSha256Test extends ClusterTestBase {
  @Test
  void messagesOfAllLengthsKeepTheirOrderOverSeveralBatches() {
    JavaRDD<byte[]> messages =
        getSpark()
            .parallelize(List.of(70_000, 0, 300), 4)
            .flatMap(n -> IntStream.range(0, n).iterator())
            .map(i -> generateRandomBytes(i, i == 77 ? 200_000 : i % 150));
    assertThat(
            SparkSha256.digests(messages)
                .zip(messages)
                .filter(pair -> Arrays.equals(pair._1(), hashWithJdk(pair._2())))
                .count())
        .isEqualTo(70_300);
  }

  @Test
  void acceptsRddThatReusesOneArray() throws Exception {
    JavaRDD<byte[]> refilled =
        getSpark()
            .parallelize(List.of(new byte[1]), 1)
            .flatMap(array ->
                IntStream.range(0, 2)
                    .mapToObj(i -> {
                      array[0] = (byte) i;
                      return array;
                    })
                    .iterator());
    assertThat(SparkSha256.digests(refilled).collect())
        .containsExactly(hashWithJdk(new byte[] {0}), hashWithJdk(new byte[] {1}));
  }

  @Test
  void eachArrayOfRecordsGivesAnArrayOfDigests() throws Exception {
    byte[] records = generateRandomBytes(1, 55 * 1000);
    JavaRDD<byte[]> arrays = getSpark().parallelize(List.of(records, new byte[0]), 1);
    List<byte[]> digests = SparkSha256.records(arrays, 55).collect();
    assertThat(digests).map(array -> array.length).containsExactly(32_000, 0);
    for (int i = 0; i < 1000; i++) {
      assertThat(Arrays.copyOfRange(digests.get(0), 32 * i, 32 * i + 32))
          .isEqualTo(hashWithJdk(Arrays.copyOfRange(records, 55 * i, 55 * i + 55)));
    }
    assertThatThrownBy(() -> SparkSha256.records(arrays, 56).count())
        .hasMessageContaining("not a whole number of records of 56");
    assertThatIllegalArgumentException().isThrownBy(() -> SparkSha256.records(arrays, 0));
    assertThatThrownBy(() -> SparkSha256.records(arrays.map(array -> null), 55).count())
        .hasMessageContaining("An array of records is null");
  }

  @Test
  void columnDigestsMatchSparkSha2AndPreserveNull() {
    Dataset<Row> rows =
        SparkSession.builder()
            .sparkContext(getSpark().sc())
            .getOrCreate()
            .range(0, 15_000, 1, 3)
            .selectExpr(
                "id",
                "if(id % 7 = 0 or id >= 10000, null, repeat('é' || id, id % 30)) as text",
                "unhex(hex(id)) as `the.bytes`");
    Dataset<Row> hashed =
        SparkSha256.withDigests(SparkSha256.withDigests(rows, "text", "a"), "`the.bytes`", "b");
    assertThat(hashed.columns()).containsExactly("id", "text", "the.bytes", "a", "b");
    assertThat(
            hashed
                .where("a <=> unhex(sha2(text, 256)) and b = unhex(sha2(`the.bytes`, 256))")
                .count())
        .isEqualTo(15_000);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkSha256.withDigests(rows, "id", "a"))
        .withMessageContaining("must be binary or string, but is bigint");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkSha256.withDigests(rows, "text", "ID"))
        .withMessageContaining("a column \"ID\" already");
  }

  @Test
  void withDigestsPreservesOtherColumnValuesAndMetadata() {
    Dataset<Row> rows =
        SparkSession.builder()
            .sparkContext(getSpark().sc())
            .getOrCreate()
            .sql(
                """
                select date'1582-10-10' as day, cast(unhex('ff41') as string) as text,
                  map(5, 0, 4, 0, 3, 0, 2, 0, 1, 0) as row\
                """)
            .withMetadata("day", Metadata.fromJson("{\"comment\": \"Skipped\"}"));
    Dataset<Row> hashed = SparkSha256.withDigests(rows, "text", "sha");
    assertThat(hashed.drop("sha").schema()).isEqualTo(rows.schema());
    assertThat(
            hashed
                .selectExpr(
                    "string(day)",
                    "hex(text)",
                    "string(map_keys(row))",
                    "sha = unhex(sha2(text, 256))")
                .first()
                .mkString(" "))
        .isEqualTo("1582-10-10 FF41 [5, 4, 3, 2, 1] true");
  }

  @Test
  void withDigestsPreservesColumnIdentity() {
    Dataset<Row> rows =
        SparkSession.builder()
            .sparkContext(getSpark().sc())
            .getOrCreate()
            .range(0, 10, 1, 1)
            .selectExpr("id", "string(id) as word")
            .as("t");
    Dataset<Row> hashed = SparkSha256.withDigests(rows, "word", "sha");
    assertThat(hashed.drop(rows.col("word")).columns()).containsExactly("id", "sha");
    assertThat(hashed.where(rows.col("id").gt(6)).select("t.id").collectAsList())
        .hasToString("[[7], [8], [9]]");
    for (Dataset<Row> joined :
        List.of(
            hashed.as("a").join(rows.as("b"), functions.expr("a.id = b.id + 8")),
            rows.as("b").join(hashed.as("a"), functions.expr("a.id = b.id + 8")),
            hashed.as("a").join(hashed.as("b"), functions.expr("a.id = b.id + 8")))) {
      assertThat(
              joined
                  .selectExpr("a.word", "b.word", "a.sha = unhex(sha2(a.word, 256))")
                  .collectAsList())
          .map(Row::toString)
          .containsExactlyInAnyOrder("[8,0,true]", "[9,1,true]");
    }
    assertThat(hashed.drop("sha").union(rows).groupBy("word").count().where("count = 2").count())
        .isEqualTo(10);
    assertThat(SparkSha256.withDigests(hashed, "sha", "again").drop(rows.col("id")).columns())
        .containsExactly("word", "sha", "again");
  }

  @Test
  void withDigestsPreservesInputFileName(@TempDir Path directory) throws IOException {
    for (String name : List.of("a", "b", "c")) {
      Files.write(directory.resolve(name), Collections.nCopies(3000, name));
    }
    Dataset<Row> lines =
        SparkSession.builder()
            .sparkContext(getSpark().sc())
            .getOrCreate()
            .read()
            .text(directory.toString());
    assertThat(
            SparkSha256.withDigests(lines.coalesce(1), "value", "sha")
                .selectExpr("value", "input_file_name() as file")
                .where("right(file, 1) = value")
                .count())
        .isEqualTo(9000);
  }

  private static byte[] generateRandomBytes(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  private static byte[] hashWithJdk(byte[] message) throws NoSuchAlgorithmException {
    return MessageDigest.getInstance("SHA-256").digest(message);
  }
}
