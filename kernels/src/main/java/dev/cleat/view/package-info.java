/** Tables and plots for terminals, notebooks and files. The entry point is {@link View}. */
@NullMarked
package dev.cleat.view;

import org.jspecify.annotations.NullMarked;
