package job;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.array.Pipeline;
import dev.cleat.bits.BitFiles;
import dev.cleat.bits.BitMatrix;
import dev.cleat.diagnose.Check;
import dev.cleat.diagnose.Finding;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import dev.cleat.view.View;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A user's program, which reaches each kind of resource in Cleat's jars and checks the results. */
public final class Main {
  private record Point(float x, float y) {}

  private Main() {}

  public static void main(String[] args) throws Exception {
    try (Context cl = Context.open()) {
      Kernel saxpy = cl.kernel(Source.resource(Main.class, "saxpy.cl"));
      Buffer<float[]> x = cl.buffer(new float[] {1, 2, 3});
      Buffer<float[]> y = cl.buffer(new float[] {10, 20, 30});
      saxpy.run(Range.of(3), 2f, x, y);
      expectEqual("kernel", new float[] {12, 24, 36}, y.read());
      Number dot = Pipeline.of(x, y).map(Type.FLOAT, "(a, b) -> a * b").sum();
      expectEqual("arrays", 168f, dot.floatValue());

      BitMatrix edges = BitMatrix.fromPositions(cl, 3, 3, 0, 1, 1, 2);
      List<Long> twoSteps = new ArrayList<>();
      edges.product(edges).forEachPosition((row, column) -> twoSteps.addAll(List.of(row, column)));
      expectEqual("product", List.of(0L, 2L), twoSteps);

      byte[] message = {'a', 'b', 'c'};
      expectEqual(
          "SHA-256",
          MessageDigest.getInstance("SHA-256").digest(message),
          Sha256.digests(Messages.of(cl, message)).read());

      Point[] points = {new Point(1, 2)};
      expectEqual("structs", points, cl.buffer(Type.struct(Point.class), points).read());

      StringBuilder printed = new StringBuilder();
      cl.sendOutputTo(printed::append);
      cl.kernel("kernel void say(int n) { printf(\"%d\", n); }").run(Range.of(1), 42);
      expectEqual("printf", "42", printed.toString());

      String svg = View.picture(edges).mimeBundle().get("image/svg+xml");
      expectEqual("view", true, svg.contains("image/png"));

      Path edgeList = Files.createTempFile("edges", ".csv");
      Files.writeString(edgeList, "from,to\n\"a, b\",c\n");
      expectEqual("edge list", List.of("a, b", "c"), BitFiles.readGraph(cl, edgeList).names());
      Files.delete(edgeList);

      for (String header : List.of("array/philox.h", "bits/bits.h", "hash/sha256.h")) {
        String source = "#include \"dev/cleat/" + header + "\"\nkernel void empty(int n) {}";
        expectEqual(header, "empty", cl.kernel(source).name());
      }

      Check overrun = Check.of(saxpy, Range.of(4), 2f, x, y);
      expectEqual(
          overrun.toString(),
          true,
          overrun.findings().stream()
              .anyMatch(finding -> finding.kind() == Finding.Kind.OUT_OF_BOUNDS));
    }
    System.out.println("All results are correct.");
  }

  private static void expectEqual(String description, Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError(description + ": expected " + expected + ", but got " + actual);
    }
  }
}
