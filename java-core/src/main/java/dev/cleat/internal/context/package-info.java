/** The state behind a context: resource scopes, cached objects and output sinks. */
@NullMarked
package dev.cleat.internal.context;

import org.jspecify.annotations.NullMarked;
