# The SIGFPE handler that DivideByZeroHandler installs, for x86-64 Linux:
#
#   void handler(int signal, siginfo_t* info, ucontext_t* context)
#
# It passes the signal to the JVM. If the JVM does not handle it, a kernel has divided an integer
# by zero, and the handler resumes that kernel after its div or idiv instruction.
#
# The build does not assemble this file. After a change, print the new value of MACHINE_CODE with:
#
#   as -o handler.o divide_by_zero_handler.s && objcopy -O binary -j .text handler.o handler.bin
#   od -An -tx1 -v handler.bin | tr -d ' \n'

        .intel_syntax noprefix

        .set SI_CODE_OFFSET, 8          # offsetof(siginfo_t, si_code)
        .set FPE_INTDIV, 1
        .set RIP_OFFSET, 168            # offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP])

        .text
handler:
        # JVM_handle_linux_signal(signal, info, context, abort_if_unrecognized)
        push    rdi
        push    rsi
        push    rdx
        xor     ecx, ecx
        cmp     dword ptr [rsi + SI_CODE_OFFSET], FPE_INTDIV
        setne   cl                      # The JVM reports any other cause as a crash.
        call    qword ptr [rip + jvm_handler_address]
        pop     rdx
        pop     rsi
        pop     rdi
        test    eax, eax
        jnz     return

        # Advance rsi over the instruction: prefixes, opcode, ModRM, optional SIB, displacement.
        mov     rsi, [rdx + RIP_OFFSET]
skip_to_opcode:
        lodsb
        and     al, 0xfe
        cmp     al, 0xf6                # The opcode is F6 or F7.
        jne     skip_to_opcode
        lodsb                           # al = ModRM
        mov     ecx, eax
        shr     cl, 6                   # cl = ModRM.mod
        cmp     cl, 3
        je      resume                  # The operand is a register.
        and     al, 7                   # al = ModRM.rm, the base register
        cmp     al, 4
        jne     skip_displacement
        lodsb                           # rm = 4: the base register is in a SIB byte.
        and     al, 7
skip_displacement:
        cmp     cl, 1
        je      skip_one_byte           # mod = 1: 8 bits
        ja      skip_four_bytes         # mod = 2: 32 bits
        cmp     al, 5
        jne     resume                  # mod = 0: 32 bits if the base is 5, else none
skip_four_bytes:
        add     rsi, 3
skip_one_byte:
        inc     rsi
resume:
        mov     [rdx + RIP_OFFSET], rsi
return:
        ret

jvm_handler_address:                    # DivideByZeroHandler appends these 8 bytes.
