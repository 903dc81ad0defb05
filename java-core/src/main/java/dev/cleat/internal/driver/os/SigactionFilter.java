package dev.cleat.internal.driver.os;

import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;

/** A seccomp filter under which setting a standard signal's handler succeeds, with no effect. */
final class SigactionFilter {
  /** The filter allows this and higher signals, which glibc needs for its threads. */
  static final int FIRST_REALTIME_SIGNAL = 32;

  private static final int SYS_RT_SIGACTION = OperatingSystem.IS_LINUX_X86_64 ? 13 : 134;
  private static final long SYS_SECCOMP = OperatingSystem.IS_LINUX_X86_64 ? 317 : 277;
  private static final int PR_SET_NO_NEW_PRIVS = 38;
  private static final long SECCOMP_SET_MODE_FILTER = 1;

  /** Keeps the kernel from slowing the thread with its speculative store bypass mitigation. */
  private static final long SECCOMP_FILTER_FLAG_SPEC_ALLOW = 4;

  /** With the error number 0 in its low bits, this skips the system call and returns success. */
  private static final int SECCOMP_RET_ERRNO = 0x00050000;

  private static final int SECCOMP_RET_ALLOW = 0x7fff0000;

  // Classic BPF opcodes.
  private static final int LOAD_WORD = 0x20;
  private static final int JUMP_IF_EQUAL = 0x15;
  private static final int JUMP_IF_AT_LEAST = 0x35;
  private static final int RETURN = 0x06;

  // Byte offsets in struct seccomp_data, for rt_sigaction(signal, newAction, ...).
  private static final int SYSCALL_NUMBER_OFFSET = 0;
  private static final int SIGNAL_OFFSET = 16;
  private static final int NEW_ACTION_LOW_OFFSET = 24;
  private static final int NEW_ACTION_HIGH_OFFSET = 28;

  private SigactionFilter() {}

  /** Filters the calling thread and its future child threads. Returns false if unsupported. */
  static boolean tryInstall() {
    if (!OperatingSystem.IS_LINUX_X86_64 && !OperatingSystem.IS_LINUX_AARCH64) {
      return false;
    }
    long[] instructions = {
      // Allow every other system call.
      encodeInstruction(LOAD_WORD, 0, 0, SYSCALL_NUMBER_OFFSET),
      encodeInstruction(JUMP_IF_EQUAL, 0, 7, SYS_RT_SIGACTION),
      // Allow real-time signals.
      encodeInstruction(LOAD_WORD, 0, 0, SIGNAL_OFFSET),
      encodeInstruction(JUMP_IF_AT_LEAST, 5, 0, FIRST_REALTIME_SIGNAL),
      // Allow a null newAction, which only queries the handler.
      encodeInstruction(LOAD_WORD, 0, 0, NEW_ACTION_LOW_OFFSET),
      encodeInstruction(JUMP_IF_EQUAL, 0, 2, 0),
      encodeInstruction(LOAD_WORD, 0, 0, NEW_ACTION_HIGH_OFFSET),
      encodeInstruction(JUMP_IF_EQUAL, 1, 0, 0),
      encodeInstruction(RETURN, 0, 0, SECCOMP_RET_ERRNO),
      encodeInstruction(RETURN, 0, 0, SECCOMP_RET_ALLOW),
    };
    try (Arena arena = Arena.ofConfined()) {
      // A struct sock_fprog: the instruction count and their address.
      long[] program = {
        instructions.length, arena.allocateFrom(ValueLayout.JAVA_LONG, instructions).address()
      };
      return Libc.call("prctl", PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0
          && Libc.callLong(
                  "syscall",
                  SYS_SECCOMP,
                  SECCOMP_SET_MODE_FILTER,
                  SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                  program)
              == 0;
    }
  }

  /** Encodes a {@code struct sock_filter}. A jump skips the given number of instructions. */
  private static long encodeInstruction(int opcode, int skipIfTrue, int skipIfFalse, int operand) {
    return opcode | (long) skipIfTrue << 16 | (long) skipIfFalse << 24 | (long) operand << 32;
  }
}
