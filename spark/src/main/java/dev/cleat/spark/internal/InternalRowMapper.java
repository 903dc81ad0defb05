package dev.cleat.spark.internal;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapPartitions;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.functions;
import scala.Function1;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Maps the rows of a partition in Spark's internal representation. A round trip through {@link Row}
 * would alter strings that are not UTF-8, dates of October 1582 and the order of maps, and drop the
 * columns' metadata.
 */
@FunctionalInterface
public interface InternalRowMapper extends Serializable {
  /** Returns one row of the same schema for each input row. Spark may reuse an input row object. */
  Iterator<InternalRow> mapPartition(Iterator<InternalRow> rows);

  /** Selects {@code columns}, and applies {@code mapper} lazily to each partition. */
  @SuppressWarnings("unchecked") // A struct's values are InternalRows.
  static Dataset<Row> mapRows(
      org.apache.spark.sql.Dataset<?> rows, InternalRowMapper mapper, Column... columns) {
    Dataset<Row> packed = (Dataset<Row>) rows.select(functions.struct(columns).as("row"));
    Function1<scala.collection.Iterator<Object>, scala.collection.Iterator<Object>> function =
        (Function1<scala.collection.Iterator<Object>, scala.collection.Iterator<Object>>
                & Serializable)
            partition -> {
              Iterator<?> mapped =
                  InputFileTracker.transformRows(
                      (Iterator<InternalRow>) (Iterator<?>) CollectionConverters.asJava(partition),
                      mapper::mapPartition);
              return CollectionConverters.asScala((Iterator<Object>) mapped);
            };
    LogicalPlan input = packed.logicalPlan();
    LogicalPlan output = new MapPartitions(function, input.output().head().newInstance(), input);
    return Dataset.ofRows(packed.sparkSession(), output).select(functions.col("row.*"));
  }

  /**
   * Adds columns while the existing ones keep their expression IDs and qualifiers. A {@link Column}
   * of the original or a table alias then still resolves, also in {@code drop}.
   */
  static Dataset<Row> addColumnsKeepingIds(
      org.apache.spark.sql.Dataset<?> original, UnaryOperator<Dataset<Row>> addColumns) {
    List<Attribute> originalColumns =
        CollectionConverters.asJava(original.queryExecution().analyzed().output());
    // An expression ID must be unique in a plan. The right side of a self-join has fresh IDs.
    Dataset<Row> selfJoin = (Dataset<Row>) original.crossJoin(original);
    Dataset<Row> mapped =
        addColumns.apply(
            Dataset.ofRows(selfJoin.sparkSession(), selfJoin.logicalPlan().children().last()));
    List<NamedExpression> outputColumns =
        new ArrayList<>(CollectionConverters.asJava(mapped.logicalPlan().output()));
    for (int i = 0; i < originalColumns.size(); i++) {
      Attribute column = originalColumns.get(i);
      outputColumns.set(
          i,
          new Alias(
              outputColumns.get(i).toAttribute(),
              column.name(),
              column.exprId(),
              column.qualifier(),
              Option.apply(column.metadata()),
              CollectionConverters.asScala(List.<String>of()).toList()));
    }
    return Dataset.ofRows(
        mapped.sparkSession(),
        new Project(CollectionConverters.asScala(outputColumns).toList(), mapped.logicalPlan()));
  }
}
