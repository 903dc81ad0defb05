package dev.cleat.internal.driver.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DivideByZeroHandlerTest {
  private static final Path SOURCE =
      Path.of("src/main/java/dev/cleat/internal/driver/os/divide_by_zero_handler.s");

  @Test
  void theMachineCodeMatchesItsAssemblySource(@TempDir Path directory) throws Exception {
    assumeTrue(
        OperatingSystem.IS_LINUX_X86_64 && Files.exists(Path.of("/usr/bin/as")),
        "no x86-64 assembler");
    assumeTrue(Files.exists(SOURCE), "the tests run outside a checkout");
    String objectFile = directory.resolve("handler.o").toString();
    Path binary = directory.resolve("handler.bin");
    runCommand("as", "-o", objectFile, SOURCE.toString());
    runCommand("objcopy", "-O", "binary", "-j", ".text", objectFile, binary.toString());
    assertThat(HexFormat.of().formatHex(Files.readAllBytes(binary)))
        .isEqualTo(DivideByZeroHandler.MACHINE_CODE);
  }

  private static void runCommand(String... command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = process.inputReader().readAllAsString();
    assertThat(process.waitFor()).as(output).isZero();
  }
}
