package dev.cleat.internal.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.cleat.CleatException;
import dev.cleat.DeviceTestBase;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The exceptions for OpenCL error codes. */
class StatusCodesTest extends DeviceTestBase {
  @Test
  void everyMessageNamesTheFunctionTheErrorAndALikelyCause() {
    IntStream.concat(IntStream.rangeClosed(-19, -1), IntStream.rangeClosed(-72, -30))
        .forEach(status -> {
          CleatException failure = catchFailure(status);
          assertThat(failure)
              .hasMessageMatching("clCall failed with CL_\\w+ \\(" + status + "\\)\\. .{20,}");
          assertThat(failure.call()).isEqualTo("clCall");
          assertThat(failure.status()).isEqualTo(status);
        });
    assertThat(catchFailure(-54).statusName()).isEqualTo("CL_INVALID_WORK_GROUP_SIZE");
  }

  @Test
  void nvidiasFaultCodesSuggestAnOutOfBoundsAccess() {
    assertThat(catchFailure(-9999)).hasMessageContainingAll("NVIDIA", "outside a buffer");
    assertThat(catchFailure(-5)).hasMessageContainingAll("CL_OUT_OF_RESOURCES", "outside a buffer");
  }

  private static CleatException catchFailure(int status) {
    return catchThrowableOfType(CleatException.class, () -> StatusCodes.check("clCall", status));
  }
}
