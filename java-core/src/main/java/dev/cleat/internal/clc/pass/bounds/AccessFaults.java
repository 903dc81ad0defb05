package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.analysis.MemoryObject;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Printer;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.fault.layout.FaultRecord.Entry;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Describes the faults that a kernel with the checks of {@link BoundsPass} has recorded. */
public final class AccessFaults {
  /**
   * A decoded fault.
   *
   * @param entry the entry of the record, which identifies the work-item
   * @param element the element that a pointer reached, or null if the fault has none
   * @param access such as "y[9], but y has length 9"
   */
  public record Fault(
      String kernelName, CheckSite site, Entry entry, @Nullable Element element, String access) {
    /** Returns a sentence such as "work-item 9 accesses y[9], but y has length 9." */
    public String description() {
      return entry.formatWorkItem() + " accesses " + access + ".";
    }

    /** Returns the exception message. {@code formatLocation} gives text such as "saxpy.cl:3". */
    public String formatMessage(Function<Location, String> formatLocation) {
      return kernelName + " (" + formatLocation.apply(site.location()) + "): " + description();
    }
  }

  /** An element outside an object, which has {@code length} elements. */
  public record Element(MemoryObject object, long index, long length) {}

  private AccessFaults() {}

  /**
   * Decodes the fault of a completed launch, if it had one.
   *
   * @param record {@link FaultRecord#SIZE} bytes from its position on, in the device's byte order
   */
  public static Optional<Fault> decode(CheckSites sites, ByteBuffer record) {
    return FaultRecord.findFirstEntry(record).map(entry -> createFault(sites, entry));
  }

  private static Fault createFault(CheckSites sites, Entry entry) {
    CheckSite site = sites.getSites().get(FaultCode.getSiteIndex(entry.code()));
    Element element =
        site instanceof CheckSite.PointerAccess pointer ? findElement(sites, pointer, entry) : null;
    String access =
        element == null
            ? describeAccess(site, entry)
            : describeElement(element.object.name(), element.index, element.length);
    return new Fault(sites.getKernel().name(), site, entry, element, access);
  }

  private static @Nullable Element findElement(
      CheckSites sites, CheckSite.PointerAccess site, Entry entry) {
    int objectIndex = FaultCode.getObjectIndex(entry.code());
    if (objectIndex >= FaultCode.NO_OBJECT) {
      return null;
    }
    MemoryObject object = sites.getObjects().get(objectIndex);
    long elementSize = getElementSize(object, site);
    long length = entry.size() / elementSize;
    if ((entry.code() & FaultCode.ELEMENT_INDEX) != 0) {
      return new Element(object, entry.index(), length);
    }
    // An access that straddles the end is reported at its first element outside the object.
    long index = Math.floorDiv(entry.index(), elementSize);
    return new Element(object, index < 0 ? index : Math.max(index, length), length);
  }

  /** Describes an access that has no {@link Element}. */
  private static String describeAccess(CheckSite site, Entry entry) {
    return switch (site) {
      case CheckSite.PointerAccess pointer ->
          "memory through "
              + Printer.print(pointer.pointer())
              + (FaultCode.getObjectIndex(entry.code()) == FaultCode.NO_OBJECT
                  ? ", but that pointer is null or uninitialized"
                  : ", but the address is outside all arguments and variables of the kernel");
      case CheckSite.IndexAccess array ->
          describeElement(Printer.print(array.node().base()), entry.index(), entry.size());
      case CheckSite.ImageAccess image -> describeImageAccess(image, entry);
      default ->
          throw new IllegalArgumentException(
              "record must name an access, but named site " + site.index() + ".");
    };
  }

  /** Returns the size of an object's innermost element, or else that of the accessed type. */
  private static long getElementSize(MemoryObject object, CheckSite.PointerAccess site) {
    CType type = object.type().type();
    while (type instanceof CType.Array array && !Types.isSameType(type, site.getElementType())) {
      type = array.element().type();
    }
    return Math.max(1, Types.getSize(type).orElse(site.getElementSize().orElse(1)));
  }

  private static String describeImageAccess(CheckSite.ImageAccess site, Entry entry) {
    ImageDimension dimension =
        ImageDimension.listFor(site).get(FaultCode.getObjectIndex(entry.code()));
    String name = Printer.print(site.getImage());
    return (name + " at " + dimension.coordinateName + " = " + entry.index())
        + (", but " + name + " has " + dimension.extentName + " " + entry.size());
  }

  private static String describeElement(String name, long index, long length) {
    return name + "[" + index + "], but " + name + " has length " + length;
  }
}
