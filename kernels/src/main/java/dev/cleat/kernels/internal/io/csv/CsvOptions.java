package dev.cleat.kernels.internal.io.csv;

import dev.cleat.Type;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The option values of a public {@code Csv}, which assigns them in its constructor. They are never
 * modified afterwards. Null means that the value is inferred from the file.
 */
public final class CsvOptions {
  public @Nullable Boolean hasHeader;
  public @Nullable Character separator;
  public @Nullable Character decimalMark;
  public @Nullable Long skippedLineCount;

  /** The columns to read, each as a title ({@code String}) or an index ({@code Integer}). */
  public @Nullable List<Object> columns;

  public @Nullable Type<?> type;
  public Charset charset = StandardCharsets.UTF_8;
}
