/** Task contexts, block storage, shuffles and row mapping behind the public Spark classes. */
@NullMarked
package dev.cleat.spark.internal;

import org.jspecify.annotations.NullMarked;
