/** The Jupyter kernels. Notebooks use {@link dev.cleat.notebook.Cell}, and the rest is internal. */
@NullMarked
package dev.cleat.notebook;

import org.jspecify.annotations.NullMarked;
