package dev.cleat.bench.lambda;

import static dev.cleat.bench.lambda.Algorithm.INTEREST_RATE;
import static dev.cleat.bench.lambda.Algorithm.MAX_ITERATION_COUNT;
import static dev.cleat.bench.lambda.Algorithm.VOLATILITY;

/** The scalar methods that the lambdas call. */
final class Formulas {
  private Formulas() {}

  /**
   * Returns the number of iterations before a point leaves the Mandelbrot set's bounding circle.
   */
  static int countIterations(float real, float imaginary) {
    float x = 0;
    float y = 0;
    int count = 0;
    while (count < MAX_ITERATION_COUNT && x * x + y * y <= 4) {
      float next = x * x - y * y + real;
      y = 2 * x * y + imaginary;
      x = next;
      count++;
    }
    return count;
  }

  /** Returns the Black-Scholes price of a European call. */
  static float priceCall(float spot, float strike, float time) {
    float deviation = VOLATILITY * (float) Math.sqrt(time);
    float drift = (INTEREST_RATE + 0.5f * VOLATILITY * VOLATILITY) * time;
    float d = ((float) Math.log(spot / strike) + drift) / deviation;
    return spot * computeNormalCdf(d)
        - strike * (float) Math.exp(-INTEREST_RATE * time) * computeNormalCdf(d - deviation);
  }

  /** Abramowitz and Stegun, formula 26.2.17. */
  private static float computeNormalCdf(float d) {
    float k = 1 / (1 + 0.2316419f * Math.abs(d));
    float series = -1.821256f + k * 1.3302745f;
    series = k * (0.31938154f + k * (-0.35656378f + k * (1.7814779f + k * series)));
    float tail = 0.3989423f * (float) Math.exp(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
  }
}
