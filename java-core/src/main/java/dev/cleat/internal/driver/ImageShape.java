package dev.cleat.internal.driver;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import org.jocl.CL;

/**
 * The OpenCL type and the size of an image.
 *
 * @param depth the depth of a 3D image, the layer count of an array, or 1
 */
public record ImageShape(Kind kind, long width, long height, long depth) implements Serializable {
  /** An image type of OpenCL C. */
  public enum Kind {
    IMAGE_2D("image2d_t", "image", CL.CL_MEM_OBJECT_IMAGE2D),
    IMAGE_3D("image3d_t", "3D image", CL.CL_MEM_OBJECT_IMAGE3D),
    IMAGE_2D_ARRAY("image2d_array_t", "image array", CL.CL_MEM_OBJECT_IMAGE2D_ARRAY);

    /** The name in OpenCL C. */
    public final String typeName;

    /** The name in messages. */
    public final String label;

    final int clConstant;

    Kind(String typeName, String label, int clConstant) {
      this.typeName = typeName;
      this.label = label;
      this.clConstant = clConstant;
    }
  }

  /** Returns the shape of an {@code image2d_t}. */
  public static ImageShape of2D(long width, long height) {
    return new ImageShape(Kind.IMAGE_2D, width, height, 1);
  }

  /** Returns the size along each coordinate of a pixel. */
  public List<Long> getSizes() {
    return kind == Kind.IMAGE_2D ? List.of(width, height) : List.of(width, height, depth);
  }

  public long getPixelCount() {
    return width * height * depth;
  }

  /** Whether each size is from 1 to that of {@code limit}. */
  public boolean fitsWithin(ImageShape limit) {
    return Math.min(width, Math.min(height, depth)) >= 1
        && width <= limit.width
        && height <= limit.height
        && depth <= limit.depth;
  }

  /** Returns the sizes for a message, such as {@code 640 x 480}. */
  public String formatSizes() {
    return getSizes().stream().map(String::valueOf).collect(Collectors.joining(" x "));
  }

  /** Returns the region of a command that copies all pixels. */
  long[] toRegion() {
    return new long[] {width, height, depth};
  }
}
