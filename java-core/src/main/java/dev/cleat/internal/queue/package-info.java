/** Command queues with sequence numbers, waits on them, and command timing. */
@NullMarked
package dev.cleat.internal.queue;

import org.jspecify.annotations.NullMarked;
