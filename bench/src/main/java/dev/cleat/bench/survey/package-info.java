/** The survey, which times every public operation at four sizes against a baseline. */
@NullMarked
package dev.cleat.bench.survey;

import org.jspecify.annotations.NullMarked;
