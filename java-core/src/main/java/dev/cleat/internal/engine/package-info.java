/** Assembles the queues, the allocator and the transfers of one context, and closes them. */
@NullMarked
package dev.cleat.internal.engine;

import org.jspecify.annotations.NullMarked;
