package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.ast.QualifiedType;

/**
 * Memory into which a pointer can point: a kernel's pointer argument, or a variable or literal
 * whose address is taken.
 *
 * @param index the index in {@link CheckSites#getObjects}
 * @param type the type of the object, or of one element of an argument
 */
public record MemoryObject(int index, String name, QualifiedType type) {}
