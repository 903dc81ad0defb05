package dev.cleat.bits;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.Context;
import dev.cleat.bits.EdgeList.Layout;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests format detection and the options for edge list files. In each input text, a slash stands
 * for a newline. Expected edges are written as {@code source>target}, in row-major order.
 */
class EdgeListTest {
  private static final EdgeList AUTO_DETECT = EdgeList.detected();

  @AutoClose private static final Context CL = Context.open();

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0 1/1 2",
        "0\t1/1 2",
        "0\t\t1/1\t\t2",
        "0|1/1|2",
        "0\t1/1 2 # note/1\t2",
        "# a graph/% of \"three/0\t1 0.5/1  2 {'w': 1}",
        "0 1 {\"w\": 1, \"x\": 2}/1 2 {}",
        "0,1,{'w': 1, 'x': 2}/1,2,{}",
        "tail,head/0, 1/,,/1, 2",
        "sep=;/\"0\";\"1\";0,5/1;2;1,5",
        "0.0e+00 1.0e+00/1.0 2.0",
        "0 1 1.0/1 2 3.0",
        "0 1 1082040961/1 2 1082155839",
        "2024-03-01,0,1/2024-03-02,1,2",
        "id,Target,Source/7,1,0/8,2,1",
        "ride_id,start_time,end_time,end_station_id,start_station_id/7,3,4,1,0/8,5,6,2,1",
        "source_id,source_name,target_id,target_name/0,a,1,b/1,b,2,c",
        "sent,recipient,sender/7,1,0/8,2,1",
        ":START_ID,year,:END_ID,:TYPE/0,1999,1,KNOWS/1,2003,2,KNOWS",
        "timestamp,a,b/7,0,1/8,1,2",
        "row,col,value/0,1,5/1,2,7",
        "# u v weight/0 1 5/1 2 7",
        "% asym positive/% 2 3 3/0 1 5/1 2 7",
        ",a,b/0,0,1/1,1,2",
        ",0,1/0,0,1/1,1,2",
        "Unnamed: 0,a,b/0,0,1/1,1,2",
        "\"from\" \"to\"/\"1\" 0 1/\"2\" 1 2",
        "\"V1\"\t\"V2\"/\"4\"\t0\t1/\"9\"\t1\t2",
        "#id\tsource\ttarget/7\t0\t1/8\t1\t2",
        "# Nodes: 3 Edges: 2/# ToNodeId FromNodeId/1\t0/2\t1",
        "0,1  # first/1,2 #second",
        "(0, 1)/(1, 2)",
        "[0,1],/[1,2]",
        "from,to,note/0,1,\"two/# lines\"/1,2,",
        "Flights from here to there/Exported:,2024-03-01//to,from/1,0/2,1",
        "Report 7;;/;;/a;b/0;1/1;2",
        "Network/0,1/1,2",
        "Edge count,2/from,to/0,1/1,2",
        ",0,1/,1,2",
        "0,,1/1,,2",
        ",a,,b,/,0,,1,/,1,,2,",
        "a\tb\tc/0\t\t1/1\t\t2"
      })
  void formatsWithIntegerNodeIdsGiveTheSameEdges(String text) throws IOException {
    assertThat(readEdges(text, AUTO_DETECT)).isEqualTo("0>1 1>2");
    assertThat(readEdges(addBomAndCrlf(text), AUTO_DETECT)).isEqualTo("0>1 1>2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a b/b c                                       | a>b b>c
          "from" "to"/"1" "a" "b"/"2" "b" "c"           | a>b b>c
          a,b,1 # a note/b,c,2                          | a>b b>c
          Calls of May//,from,to/,a,b/,b,c              | a>b b>c
          source,target/(none),Foo (band)/c,d           | (none)>Foo (band) c>d
          from;to/(a) b;c/(0, 1) ; (1, 2)               | (a) b>c (0, 1)>(1, 2)
          ((0, 1), (1, 2))                              | (0, 1)>(1, 2)
          `from|to|n/Rome|New York|5/San Juan|Rome|2`   | Rome>New York San Juan>Rome
          `a | b/b | c`                                 | a>b b>c
          `a b/b gi|1/b a`                              | `a>b b>a b>gi|1`
          from,to/2019-01-01,2020-01-01                 | 2019-01-01>2020-01-01
          ('a', 'b')/('b', 'c, d')                      | a>b b>c, d
          a,Issue #7/Issue #7,"b # c"                   | a>Issue #7 Issue #7>b # c
          From\tTo/New York\tSão Paulo                  | New York>São Paulo
          "Doe, J";"a ""b\"""/'x';Doe, J                | Doe, J>a "b" x>Doe, J
          "a b" c 2/c 's-Bosch 3                        | a b>c c>'s-Bosch
          caller,callee,calls/f,g,NA/g,7,1              | f>g g>7
          é f,g/g,e\u0301\u00A0f                        | é f>g g>é f
          (2, 3) (2, 4) {}/(2, 4) (3, 4) {}             | (2, 3)>(2, 4) (2, 4)>(3, 4)
          % sym unweighted/% 2 3 3/1 2/2 3              | 1>2 2>1 2>3 3>2
          `# Undirected graph: a.txt/0 1`               | 0>1 1>0
          Source,Target,Type/a,b,Undirected/b,c,Directed | a>b b>a b>c
          source,target                                 | ``
          """)
  void namesAndDeclaredDirectionsAreRead(String text, String expected) throws IOException {
    assertThat(readEdges(text, AUTO_DETECT)).isEqualTo(expected);
    assertThat(readEdges(addBomAndCrlf(text), AUTO_DETECT)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          0 1/2                         | 2 | hold "2" and ""
          0\t1\t0.5/1\t\t7              | 2 | hold "1" and ""
          0 1/1 x                       | 2 | "x" is not an integer
          0 -1                          | 1 | "-1" is not an integer
          1.000 2                       | 1 | "1.000" is not an integer
          0 1/1 90000000000             | 2 | set the option names
          1 x/1 2                       | 2 | earlier ones are names
          caller,callee/f,g/g,h         | 1 | option header
          a,b/b,Doe, J                  | 2 | option columns
          a b/b New York                | 2 | Put quotes around a name
          from to/a New York            | 2 | 3 fields, but 2 were expected
          from,to/#REF!,1               | 2 | a comment or an edge
          `#REF!,1/1,2`                 | 1 | spreadsheet error
          from,to/a,b/From,To           | 3 | repeats the header
          Author,Ann/from,to/a,b        | 2 | skipLines to 1
          a,b/b,c # a note              | 2 | may end in a comment
          a,b # a note/a,c              | 1 | may end in a comment
          a b 0,5/b c 1,5               | 1 | option separator
          a,b,x/b,c,2                   | 1 | is a node below
          3 4/0 1/1 2/2 0/0 2           | 1 | counts of the nodes and edges
          3 3 2/1 2 1/2 3 1             | 1 | option columns
          0 1 5/1 2 7                   | 1 | option columns
          id,caller,callee/1,f,g        | 2 | option columns
          edge_id,parent,child/1,5,6    | 2 | option columns
          source,from,to/9,5,6          | 2 | option columns
          u,v,start,end/0,1,5,6         | 2 | option columns
          from to/1 5 6/2 6 7           | 2 | option columns
          x binds y/y binds z           | 1 | option columns
          0 1/1 2 3 4                   | 2 | option layout
          5,6,7,8/6,7,8,5               | 1 | option layout
          0,1,0.5/1,0,0/0,0,0           | 1 | adjacency matrix
          ,a,b/a,0,1/b,1,0              | 2 | adjacency matrix
          % bip unweighted/1 1          | 1 | option bipartite
          % asym unweighted/% 9 3 3/1 2 | 2 | 1 of its 9 declared edges
          `# Nodes: 9 Edges: 20/0 1`    | 1 | 1 of its 20 declared edges
          f(a,b)/f(a,c)                 | 1 | unmatched bracket
          0: 1/1: 2                     | 1 | Remove the colon
          `#java,c/c,go/go,c`           | 1 | a comment or an edge
          :START_ID(A),:END_ID(B)/1,1   | 1 | option bipartite
          ,0,1,2/0,0,1,.5/1,1,0,0/2,1,0,0 | 2 | adjacency matrix
          u1,p1,comment/u2,p2,like/u3,p2,comment | 1 | a header or an edge
          u1,p1,comment/u2,p2,          | 1 | a header or an edge
          a\tb\tphysical interaction/c\td\tgenetic interaction | 1 | a header or an edge
          a,b,x/a,d,y//z,y,comment/b,c,like | 4 | skipLines to 3
          `gi|123 geneB/gi|124 geneB`   | 1 | option separator
          `from to/gi|1 b/gi|2 b`       | 2 | option separator
          `Rome|New York|5`             | 1 | option separator
          person,company,from,to/a,b,2019-01-01,2020-01-01 | 2 | option columns
          person,company,from,to/a,b,2019-01-01,now | 2 | option columns
          a,b/b,c/x,y,z/c,d,4           | 3 | option columns
          *Vertices 1/1 a/*Edges/1 1    | 3 | An edge needs nodes
          a,b/b,"c                      | 2 | do not enclose a whole field
          a,b/b,"c/c,d"                 | 2 | spans lines
          """)
  void malformedOrAmbiguousFilesAreRejected(String text, int lineNumber, String expectedMessage) {
    assertRejected(text, AUTO_DETECT, "line " + lineNumber + ":", expectedMessage);
  }

  @Test
  void rowsAfterTheDetectionSampleMustMatchTheDetectedFormat() {
    assertRejected("0 1/".repeat(300) + "0 1 2", AUTO_DETECT, "line 301:", "3 fields");
    assertRejected("a b 1/".repeat(300) + "a New York", AUTO_DETECT, "line 301:", "\"York\"");
  }

  @Test
  void optionsResolveAmbiguousRows() throws IOException {
    assertThat(readEdges("Calls/a,b/f,g", AUTO_DETECT.header(true))).isEqualTo("f>g");
    assertThat(readEdges("from,to/f,g", AUTO_DETECT.header(false))).isEqualTo("from>to f>g");
    assertThat(readEdges("2 2/0 1/1 0", AUTO_DETECT.header(true))).isEqualTo("0>1 1>0");
    assertThat(readEdges("2 2/0 1/1 0", AUTO_DETECT.header(false))).isEqualTo("0>1 1>0 2>2");
    assertThat(readEdges("90000000000 07", AUTO_DETECT.names())).isEqualTo("90000000000>07");
    assertThat(readEdges("1 2", AUTO_DETECT.numbersFrom(1))).isEqualTo("0>1");
    assertThat(readEdges("a knows b", AUTO_DETECT.columns(2, 0))).isEqualTo("b>a");
    assertThat(readEdges("0 1 5/1 2 7", AUTO_DETECT.columns(0, 1))).isEqualTo("0>1 1>2");
    assertThat(readEdges("a,b|c", AUTO_DETECT.separator('|'))).isEqualTo("a,b>c");
    assertThat(readEdges("# Nodes: 9 Edges: 20/0 1", AUTO_DETECT.skipLines(1))).isEqualTo("0>1");
    assertThat(readEdges("0 1", AUTO_DETECT.directed(false))).isEqualTo("0>1 1>0");
    assertThat(readEdges("% sym/0 1", AUTO_DETECT.directed(true))).isEqualTo("0>1");
    assertRejected("3 3 2/1 2 1/2 3 1", AUTO_DETECT.columns(0, 1), "line 1:", "option header");
  }

  @Test
  void headerOptionResolvesARowThatMayBeAHeaderOrAnEdge() throws IOException {
    EdgeList header = AUTO_DETECT.header(true);
    assertThat(readEdges("x,y,label/a,b,calls/b,c,uses", header)).isEqualTo("a>b b>c");
    assertThat(readEdges("Exported:,May//x,y,label/a,b,calls", header)).isEqualTo("a>b");

    String text = "a,b,x/a,d,y//z,y,comment/b,c,like";
    assertThat(readEdges(text, AUTO_DETECT.header(false).columns(0, 1)))
        .isEqualTo("a>b a>d b>c z>y");
    assertThat(readEdges(text, header.columns(0, 1))).isEqualTo("a>d z>y b>c");
    assertThat(readEdges(text, header.skipLines(3))).isEqualTo("b>c");
  }

  @Test
  void optionsResolvePipesAndDateRanges() throws IOException {
    assertThat(readEdges("gi|1 b/gi|2 b", AUTO_DETECT.separator(' '))).isEqualTo("gi|1>b gi|2>b");
    assertThat(readEdges("Rome|New York|5", AUTO_DETECT.separator('|'))).isEqualTo("Rome>New York");
    assertThat(
            readEdges(
                "person,company,from,to/a,b,2019-01-01,2020-01-01", AUTO_DETECT.columns(0, 1)))
        .isEqualTo("a>b");
  }

  @Test
  void skipLinesIgnoresTheDeclaredEdgeCountButKeepsTheGraphType() throws IOException {
    EdgeList skipping = AUTO_DETECT.skipLines(2);
    String symmetric = "% sym positive/% 5 3 3/1 2 4/2 3 4";
    assertRejected(symmetric, AUTO_DETECT, "skipLines to 2");
    assertThat(readEdges(symmetric, skipping)).isEqualTo("1>2 2>1 2>3 3>2");
    assertThat(readEdges(symmetric, skipping.directed(true))).isEqualTo("1>2 2>3");
    assertThat(readEdges("# Undirected graph/# Nodes: 9 Edges: 20/0 1", skipping))
        .isEqualTo("0>1 1>0");
    assertRejected("% bip unweighted/% 5 3 3/0 0", skipping, "option bipartite");
    assertThat(readEdges("% bip unweighted/% 5 3 3/0 0", skipping.bipartite(true)))
        .isEqualTo("0>1");
  }

  @Test
  void bipartiteTargetsAreIndexedAfterAllSources() throws IOException {
    EdgeList bipartite = AUTO_DETECT.bipartite(true);
    assertThat(readEdges("% bip/1 1/2 3", bipartite.numbersFrom(1))).isEqualTo("0>2 1>4");
    assertThat(BitFiles.readGraph(CL, writeFile("a,a/a,b/c,a"), bipartite).names())
        .containsExactly("a", "c", "a", "b");
  }

  @Test
  void layoutsWithSeveralEdgesInARowAreRead() throws IOException {
    EdgeList list = AUTO_DETECT.layout(Layout.ADJACENCY_LIST);
    assertThat(readEdges("0 1 2/1/2 0", list)).isEqualTo("0>1 0>2 2>0");
    assertThat(BitFiles.readGraph(CL, writeFile("a b c/d"), list).names()).hasSize(4);

    EdgeList index = AUTO_DETECT.layout(Layout.EDGE_INDEX);
    assertThat(readEdges("5,6,7/6,7,5", index)).isEqualTo("5>6 6>7 7>5");
    assertRejected("5,6,7/6,7", index, "line 2:", "3 targets");
    assertRejected("5,6/6,7/7,8", index, "line 3:", "a third");

    EdgeList matrix = AUTO_DETECT.layout(Layout.ADJACENCY_MATRIX);
    assertThat(readEdges("0,4,0.0/0,0,-0.5/1,0,0", matrix)).isEqualTo("0>1 1>2 2>0");
    assertThat(readEdges(",a,b/b,1,0/a,0,0", matrix.header(true))).isEqualTo("b>a");
    assertThat(readEdges("0,1,0/1,0,0", matrix.bipartite(true))).isEqualTo("0>3 1>2");
    assertRejected("0,1,0/1,0,0", matrix, "2 x 3", "option bipartite");
    assertRejected(",a,b/a,0,1/b,1,0", matrix, "line 1:", "option header");
  }

  @Test
  void theCharsetOptionDecodesTheText() throws IOException {
    for (Charset charset : List.of(ISO_8859_1, UTF_16)) {
      Path file = Files.writeString(directory.resolve("edges"), "from,to\nZürich,Malmö", charset);
      assertThat(BitFiles.readGraph(CL, file, AUTO_DETECT.charset(charset)).names())
          .containsExactly("Zürich", "Malmö");
    }
  }

  private void assertRejected(String text, EdgeList options, String... messageParts) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> readEdges(text, options))
        .withMessageContainingAll(messageParts);
  }

  private String readEdges(String text, EdgeList options) throws IOException {
    try (Graph graph = BitFiles.readGraph(CL, writeFile(text), options)) {
      StringJoiner edges = new StringJoiner(" ");
      long[] positions = graph.matrix().positions();
      for (int i = 0; i < positions.length; i += 2) {
        edges.add(formatNode(graph, positions[i]) + ">" + formatNode(graph, positions[i + 1]));
      }
      return edges.toString();
    }
  }

  /** Adds a byte order mark, a blank first line, trailing spaces and CRLF line endings. */
  private static String addBomAndCrlf(String text) {
    return "\uFEFF\r\n" + text.replace("/", " \r\n");
  }

  private static String formatNode(Graph graph, long index) {
    return graph.names().isEmpty() ? Long.toString(index) : graph.names().get((int) index);
  }

  private Path writeFile(String text) throws IOException {
    return Files.writeString(directory.resolve("edges.txt"), text.replace('/', '\n'));
  }
}
