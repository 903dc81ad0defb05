package dev.cleat.kernels.internal.io.csv;

import java.util.List;

/**
 * Where the header and the data of a table are.
 *
 * @param titles the title of each column, or an empty list without a header
 * @param headerLineNumber the header's line, or 0
 * @param dataRows the sample's rows of data
 * @param firstDataLineNumber no line before this one holds data
 * @param hasTextKeys whether the first column holds text, so that {@code #} can start a data row
 */
record TableLayout(
    int columnCount,
    List<String> titles,
    long headerLineNumber,
    List<SampleRow> dataRows,
    long firstDataLineNumber,
    boolean hasTextKeys) {}
